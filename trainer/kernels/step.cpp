#include "trainer/kernels/step.h"

#include <ATen/ops/empty.h>

#include <cstring>

namespace qestrel {

Step make_step(const rows::StepScalars& scalars, float dropout, at::Device device) {
  static_assert(offsetof(rows::StepScalars, term_scale) == 0);
  const at::Tensor host = at::empty({sizeof scalars / sizeof(float)}, at::kFloat);
  std::memcpy(host.data_ptr(), &scalars, sizeof scalars);
  return {upload(host, device), dropout};
}

at::Tensor upload(const at::Tensor& host, at::Device device) {
  return device.is_cpu() ? host : host.pin_memory().to(device, host.scalar_type(), /*non_blocking=*/true);
}

}  // namespace qestrel
