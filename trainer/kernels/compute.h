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
  bool fixed = false;  // On a CPU: the weights are loaded once and never change. See cpu::FixedMatrix
  bool int8 = false;   // Fixed matrices multiply in 8 bits, and `type` is for everything else
  bool int8_if_passed = false;  // Int8 is fast here, and welcome for a model that has passed its trial
  bool int16 = false;  // Large products of fp32 matrices go by way of 16-bit integers, if this device can

  bool multiplies_in_int16() const;
  std::string precision() const;
  std::string description(const World& world) const;
};

// Settles "auto" the same way on all ranks, and sets up this rank's device and threads.
Compute open_compute(const ComputeOptions& options, const World& world);

// The same for a model that only scores or translates. It may have the precision int8.
Compute open_inference(const ComputeOptions& options, const World& world);

}  // namespace qestrel
