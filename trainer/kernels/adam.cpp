#include "trainer/kernels/adam.h"

#include "trainer/kernels/launch.h"

namespace qestrel {

at::Tensor flat_norm(const at::Tensor& values) {
  const at::Tensor sums = values.new_empty({values.numel() / rows::kFlatRow});
  backend_for(values.device())
      .run_rows(rows::SquareSums{data<float>(values), data<float>(sums)}, sums.numel());
  return sums.sum().sqrt_();
}

void adam_update(const AdamBuffers& buffers, const Step& step, const at::Tensor& norm, float rate_factor) {
  const bool rounded = buffers.compute.scalar_type() == at::kBFloat16;
  const rows::Adam kernel = {data<float>(buffers.weights),
                             rounded ? data<rows::Bf16>(buffers.compute) : nullptr,
                             data<float>(buffers.grads),
                             data<float>(buffers.means),
                             data<float>(buffers.variances),
                             data<rows::StepScalars>(step.scalars),
                             data<float>(norm),
                             rate_factor};
  backend_for(norm.device()).run_rows(kernel, buffers.weights.numel() / rows::kFlatRow);
}

}  // namespace qestrel
