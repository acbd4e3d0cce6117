#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// The standard normal distribution at x. `below` is from Abramowitz and Stegun's 7.1.26, which is within
// 1e-7 and, unlike erff, vectorises.
struct Normal {
  float density;
  float below;
};

QESTREL_HOST_DEVICE inline Normal normal_at(float x) {
  const float bell = exponential(-0.5F * x * x);
  const float t = 1 / (1 + 0.2316419F * fabsf(x));
  const float tail =
      bell * t *
      (0.127414796F + t * (-0.142248368F + t * (0.710706871F + t * (-0.726576014F + t * 0.530702715F))));
  return {0.398942280F * bell, x < 0 ? tail : 1 - tail};
}

template <class T>
struct Gelu {
  const T* input;
  T* output;
  int dim;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t at = row * dim;
    lanes.map(dim, output + at, [](int, float x) { return x * normal_at(x).below; }, input + at);
  }
};

template <class T>
struct GeluBackward {
  const T* input;
  const T* output_grad;
  T* input_grad;
  int dim;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t at = row * dim;
    const auto through = [](int, float x, float dy) {
      const Normal normal = normal_at(x);
      return dy * (normal.below + x * normal.density);
    };
    lanes.map(dim, input_grad + at, through, input + at, output_grad + at);
  }
};

}  // namespace qestrel::rows
