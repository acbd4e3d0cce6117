#include "trainer/kernels/update.h"

#include "trainer/kernels/dispatch.h"

namespace qestrel {

at::Tensor flat_norm(const at::Tensor& values) {
  const at::Tensor sums = values.new_empty({values.numel() / rows::kFlatRow});
  backend_for(values.device())
      .run_rows(rows::SquareSums{data<float>(values), data<float>(sums)}, sums.numel());
  return sums.sum().sqrt_();
}

void update_weights(const UpdateBuffers& buffers, const Step& step, const at::Tensor& norm, float rate_factor,
                    bool adadelta) {
  const bool rounded = buffers.compute.scalar_type() == at::kBFloat16;
  const rows::Update kernel = {data<float>(buffers.weights),
                               rounded ? data<rows::Bf16>(buffers.compute) : nullptr,
                               data<float>(buffers.grads),
                               data<float>(buffers.means),
                               data<float>(buffers.variances),
                               data<rows::StepScalars>(step.scalars),
                               data<float>(norm),
                               rate_factor,
                               adadelta};
  backend_for(norm.device()).run_rows(kernel, buffers.weights.numel() / rows::kFlatRow);
}

}  // namespace qestrel
