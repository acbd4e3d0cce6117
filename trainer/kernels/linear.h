#pragma once

#include "trainer/kernels/parameter.h"

namespace qestrel {

enum class Activation : uint8_t { kNone, kRelu, kGelu };

// x: [tokens, in]; weight: [out, in]; bias: [out]
at::Tensor linear(const at::Tensor& x, Parameter& weight, Parameter& bias,
                  Activation activation = Activation::kNone);
at::Tensor linear(const at::Tensor& x, Parameter& weight);

}  // namespace qestrel
