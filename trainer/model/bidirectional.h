#pragma once

#include "trainer/model/estimator.h"
#include "trainer/model/predictor.h"

namespace qestrel {

// The first stage: both predictors learn from the same batches of parallel text.
class BidirectionalPretraining final : public RepeatableModel {
 public:
  BidirectionalPretraining(const ModelConfig& config, const Compute& compute);

  std::vector<Term> terms(std::span<const Pair> batch) const override;
  Batch batch_of(const Slice& slice, Rounding rounding) const override;
  std::vector<Loss> losses_of(const Batch& batch, const Step& step) const override;

  const Predictors& predictors() const { return predictors_; }

 private:
  Predictors predictors_;
};

// The bi-directional QE model of Hou et al. (2019): a BiLSTM reads each predictor's quality vectors,
// and a sigmoid over the two means gives the score.
class BidirectionalEstimator final : public Estimator {
 public:
  BidirectionalEstimator(const ModelConfig& config, const Compute& compute, const Objective& objective = {});

 private:
  Reading read(const Slice& slice, const Step& step) const override;

  Predictors predictors_;
  BiLstm target_reader_;
  BiLstm source_reader_;
};

}  // namespace qestrel
