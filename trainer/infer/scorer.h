#pragma once

#include <memory>

#include "trainer/data/segment.h"
#include "trainer/kernels/device.h"
#include "trainer/model/config.h"

namespace qestrel {

// A stored estimator or ensemble, from text to scores.
class Scorer {
 public:
  virtual ~Scorer() = default;

  // Throws InputError for a pair that is too long to be given to score().
  virtual void check(const SegmentPair& pair) = 0;

  // As score_pairs(): each rank takes its share, and all get every score.
  virtual std::vector<double> score(std::vector<SegmentPair> pairs, const World& world) = 0;
};

std::unique_ptr<Scorer> open_scorer(const StoredModel& stored, const Compute& compute);

}  // namespace qestrel
