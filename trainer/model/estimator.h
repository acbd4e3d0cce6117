#pragma once

#include "trainer/model/model.h"
#include "trainer/model/objective.h"
#include "trainer/model/predictor.h"

namespace qestrel {

// The bi-directional QE model of Hou et al. (2019): a BiLSTM reads each predictor's quality vectors,
// and a sigmoid over the two means gives the score.
class Estimator final : public Model {
 public:
  Estimator(const ModelConfig& config, const Compute& compute, Objective objective = {});

  std::vector<Term> terms(std::span<const Pair> batch) const override;
  std::vector<Loss> losses(const Slice& slice, const Step& step) const override;

  // On the labels' scale. No pair has an empty side.
  std::vector<double> score(std::span<const Pair> pairs) const;

 private:
  struct Reading {
    at::Tensor scores;         // [pairs], from 0 to 1
    at::Tensor target_states;  // [target tokens, 2 * dim]
  };

  Reading read(const Slice& slice, const Step& step) const;
  at::Tensor tag_losses(const Slice& slice, const at::Tensor& target_states) const;

  Objective objective_;
  Predictors predictors_;
  BiLstm target_reader_;
  BiLstm source_reader_;
  Readout score_;
  Readout tag_;
};

}  // namespace qestrel
