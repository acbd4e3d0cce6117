#pragma once

#include "trainer/kernels/parameter.h"

namespace qestrel {

// The rows `ids` of a table, in the compute type.
at::Tensor lookup(Parameter& table, const at::Tensor& ids);

// The whole parameter in fp32, for use in plain ATen expressions.
at::Tensor whole(Parameter& parameter);

// An order of the rows of a tensor, and the order that undoes it.
struct Permutation {
  at::Tensor order;
  at::Tensor inverse;

  Permutation inverted() const { return {inverse, order}; }
};

at::Tensor permute_rows(const at::Tensor& x, const Permutation& permutation);

}  // namespace qestrel
