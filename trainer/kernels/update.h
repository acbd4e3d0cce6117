#pragma once

#include "trainer/kernels/step.h"

namespace qestrel {

// Equal ranges of the flat buffers, each a whole number of rows::kFlatRow long.
struct UpdateBuffers {
  at::Tensor weights;
  at::Tensor compute;  // The weights in the compute type
  at::Tensor grads;
  at::Tensor means;
  at::Tensor variances;
};

// The Euclidean norm, as a tensor on the same device.
at::Tensor flat_norm(const at::Tensor& values);

// See rows::Update. `norm` is that of the whole model's gradient.
void update_weights(const UpdateBuffers& buffers, const Step& step, const at::Tensor& norm, float rate_factor,
                    bool adadelta);

}  // namespace qestrel
