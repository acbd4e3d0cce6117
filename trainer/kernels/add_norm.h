#pragma once

#include "trainer/kernels/parameter.h"
#include "trainer/kernels/step.h"

namespace qestrel {

struct Dropout {
  Step step;
  at::Tensor token_keys;  // [tokens], int32: a hash of each token's sentence and position
  uint32_t site = 0;      // Tells this use of dropout from every other in the model
};

at::Tensor drop_out(const at::Tensor& x, const Dropout& dropout);  // [tokens, dim]

// The residual stream after a sublayer.
struct Stream {
  at::Tensor sum;     // [tokens, dim], fp32; undefined before the first sublayer
  at::Tensor normed;  // Its layer norm, in the compute type: the next sublayer's input
};

constexpr float kNormEpsilon = 1e-5F;

// sum = residual + dropout(branch), and its layer norm, in one pass.
Stream add_norm(const at::Tensor& residual, const at::Tensor& branch, Parameter& gain, Parameter& bias,
                const Dropout& dropout, float epsilon = kNormEpsilon);

}  // namespace qestrel
