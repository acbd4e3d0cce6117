#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// The forward pass is part of the matrix product.
template <class T>
struct ReluBackward {
  const T* output;
  const T* output_grad;
  T* input_grad;
  int dim;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t at = row * dim;
    const auto pass = [](int, float y, float dy) { return y > 0 ? dy : 0.F; };
    lanes.map(dim, input_grad + at, pass, output + at, output_grad + at);
  }
};

}  // namespace qestrel::rows
