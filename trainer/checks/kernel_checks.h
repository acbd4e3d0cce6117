#pragma once

#include <span>

#include "trainer/checks/trial.h"
#include "trainer/kernels/add_norm.h"

namespace qestrel {

// A kernel against a plain ATen expression of the same maths, forward and backward.
// The tests and qestrel doctor both run these.
struct KernelCheck {
  const char* name;
  void (*run)(Trial&);
};

std::span<const KernelCheck> kernel_checks();

// Throws unless all of them pass on this device.
void require_right(std::span<const KernelCheck> checks, const Compute& compute);

// A quarter of the elements, for tokens with random keys.
Dropout trial_dropout(const Trial& trial, int64_t tokens, uint32_t step_key, uint32_t site);

// What that multiplies by: [tokens, dim], as from exact() but without a gradient.
at::Tensor dropout_mask(const Trial& trial, const Dropout& dropout, int64_t dim);

}  // namespace qestrel
