#pragma once

#include <memory>

#include "eval/estimate.h"
#include "trainer/model/model.h"
#include "trainer/model/objective.h"
#include "trainer/model/tagger.h"

namespace qestrel {

// A QE model. Each kind reads a pair in its own way; the score, the word tags and their losses are the same.
class Estimator : public Model {
 public:
  std::vector<Term> terms(std::span<const Pair> batch) const final;
  std::vector<Loss> losses(const Slice& slice, const Step& step) const final;

  // Fills the weights that were pretrained, which are all but the estimator's own.
  virtual void load_pretrained(const fs::path& path);

  // Fills the weights that it shares with an estimator which has learned these kinds of tags.
  void load_estimator(const fs::path& path, const ByKind<bool>& kinds);

  // With a probability for each of Pair::places() of the `kinds`, which it must have learned. No pair has an
  // empty side.
  std::vector<Estimate> estimate(std::span<const Pair> pairs, const ByKind<bool>& kinds = {}) const;

 protected:
  struct Reading {
    at::Tensor summaries;  // [pairs, summary width]; a row for the filler may follow
    PieceStates states;
  };

  Estimator(const ModelConfig& config, Objective objective)
      : Model(config), objective_(std::move(objective)) {}

  // Ends a constructor: declares the readouts, and allocates.
  void complete(int64_t summary_width, int64_t state_width, const Compute& compute);

 private:
  virtual Reading read(const Slice& slice, const Step& step) const = 0;

  at::Tensor unit_scores(const Reading& reading, size_t pairs) const;
  bool learns(TagKind kind) const { return objective_.tag_weight > 0 && config().tags[kind]; }

  Objective objective_;
  std::unique_ptr<Readout> score_;
  std::unique_ptr<Tagger> tagger_;
};

}  // namespace qestrel
