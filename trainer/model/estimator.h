#pragma once

#include <memory>

#include "trainer/model/layers.h"
#include "trainer/model/model.h"
#include "trainer/model/objective.h"

namespace qestrel {

// A QE model. Each kind reads a pair in its own way; the score, the word tags and their losses are the same.
class Estimator : public Model {
 public:
  std::vector<Term> terms(std::span<const Pair> batch) const final;
  std::vector<Loss> losses(const Slice& slice, const Step& step) const final;

  // Fills the weights that were pretrained, which are all but the estimator's own.
  virtual void load_pretrained(const fs::path& path);

  // On the labels' scale. No pair has an empty side.
  std::vector<double> score(std::span<const Pair> pairs) const;

 protected:
  // Rows for the filler may follow in both.
  struct Reading {
    at::Tensor summaries;      // [pairs, summary width]
    at::Tensor target_states;  // [target tokens, state width]
  };

  Estimator(const ModelConfig& config, Objective objective)
      : Model(config), objective_(std::move(objective)) {}

  // Ends a constructor: declares the two readouts, and allocates.
  void complete(int64_t summary_width, int64_t state_width, const Compute& compute);

 private:
  virtual Reading read(const Slice& slice, const Step& step) const = 0;

  at::Tensor unit_scores(const Reading& reading, size_t pairs) const;
  at::Tensor tag_losses(const Slice& slice, const at::Tensor& target_states) const;

  Objective objective_;
  std::unique_ptr<Readout> score_;
  std::unique_ptr<Readout> tag_;
};

}  // namespace qestrel
