#pragma once

#include <ATen/core/Tensor.h>

#include "trainer/kernels/rows/scalar.h"

namespace qestrel {

// What a forward pass needs to know of the training step. The default is for scoring: no dropout, no
// gradient.
struct Step {
  at::Tensor scalars;  // A rows::StepScalars, on the model's device
  float dropout = 0;

  // 1 over the term's count in the whole batch of all ranks, as a one-element tensor.
  at::Tensor term_scale(int64_t term) const {
    return scalars.defined() ? scalars.narrow(0, term, 1) : at::Tensor();
  }
};

Step make_step(const rows::StepScalars& scalars, float dropout, at::Device device);

// Copies a host tensor to the device without waiting for the work that is queued there.
at::Tensor upload(const at::Tensor& host, at::Device device);

}  // namespace qestrel
