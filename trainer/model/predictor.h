#pragma once

#include "trainer/kernels/differentiable.h"
#include "trainer/model/transformer.h"
#include "trainer/stored/config.h"

namespace qestrel {

// The word predictor of Hou et al. (2019): predicts each piece of one side from the whole other side
// and from the pieces before and after it.
class Predictor {
 public:
  Predictor(const Scope& scope, const ModelConfig& config);

  // [tokens of `predicted`, 2 * dim]: s_j of the paper. Row j does not depend on piece j.
  at::Tensor states(const Side& given, const Side& predicted, const Step& step) const;

  // Equation 1, as a cross-entropy. `scale` as in cross_entropy().
  Loss loss(const Side& given, const Side& predicted, const Step& step, const at::Tensor& scale) const;

  // Equation 2. [tokens of `predicted`, 2 * dim]
  at::Tensor quality_vectors(const Side& given, const Side& predicted, const Step& step) const;

 private:
  Embedding embed_;
  Transformer encoder_;
  Transformer forward_decoder_;
  Transformer backward_decoder_;
  Parameter& output_;
};

// The predictors of both directions, with separate weights.
struct Predictors {
  Predictors(Parameters& parameters, const ModelConfig& config, double rate_factor);

  Predictor of_target;
  Predictor of_source;
};

}  // namespace qestrel
