#pragma once

#include <memory>

#include "trainer/data/segment.h"
#include "trainer/kernels/compute.h"
#include "trainer/stored/stored_model.h"

namespace qestrel {

// A stored estimator or ensemble, from text to estimates.
class Scorer {
 public:
  virtual ~Scorer() = default;

  // Throws InputError for a pair that is too long to be given to estimate().
  virtual void check(const SegmentPair& pair) = 0;

  // As estimate_text(): each rank takes its share, and all get every estimate.
  virtual std::vector<Estimate> estimate(std::vector<SegmentPair> pairs, const ByKind<bool>& kinds,
                                         const World& world) = 0;
};

// The expected share of BAD words, from the best label to the worst. Without words, the score itself.
double score_by_tags(const Estimate& estimate, const LabelScale& labels);

// Adds a member's estimates, by its weights, to those of its ensemble.
void add_member(std::vector<Estimate>& means, const std::vector<Estimate>& member, const ModelPart& part,
                const LabelScale& labels);

std::unique_ptr<Scorer> open_scorer(const StoredModel& stored, const Compute& compute);

}  // namespace qestrel
