#pragma once

#include <ATen/core/Tensor.h>

#include <string>

#include "cluster/world.h"
#include "trainer/compute_options.h"

namespace qestrel {

// Where a model's tensors live, and the type of its matrix products.
struct Compute {
  at::Device device = at::kCPU;
  at::ScalarType type = at::kFloat;

  std::string precision() const { return type == at::kBFloat16 ? "bf16" : "fp32"; }
  std::string description(const World& world) const;
};

// Settles "auto" the same way on all ranks, and sets up this rank's device and threads.
Compute open_compute(const ComputeOptions& options, const World& world);

}  // namespace qestrel
