#pragma once

#include "trainer/model/model.h"
#include "trainer/model/predictor.h"

namespace qestrel {

// The first stage: both predictors learn from the same batches of parallel text.
class Pretraining final : public RepeatableModel {
 public:
  Pretraining(const ModelConfig& config, const Compute& compute);

  std::vector<Term> terms(std::span<const Pair> batch) const override;
  Batch batch_of(const Slice& slice, Rounding rounding) const override;
  std::vector<Loss> losses_of(const Batch& batch, const Step& step) const override;

  const Predictors& predictors() const { return predictors_; }

 private:
  Predictors predictors_;
};

}  // namespace qestrel
