#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// The flat buffers are worked through in rows of this many elements.
constexpr int kFlatRow = 512;

struct SquareSums {
  const float* values;
  float* sums;  // [rows]

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const float sum = lanes.sum(kFlatRow, [](int, float x) { return x * x; }, values + row * kFlatRow);
    if (lanes.first()) sums[row] = sum;
  }
};

// Clips the gradient, updates the weights and their bf16 copy, and zeroes the gradient, in one pass
// through memory. A gradient whose norm is not finite changes nothing.
struct Adam {
  static constexpr float kMeanDecay = 0.9F;
  static constexpr float kVarianceDecay = 0.98F;
  static constexpr float kEpsilon = 1e-8F;
  static constexpr float kMaxNorm = 1;

  float* weights;
  Bf16* rounded_weights;  // Null in fp32
  float* grads;
  float* means;
  float* variances;
  const StepScalars* step;
  const float* norm;
  float rate_factor;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t at = row * kFlatRow;
    if (*norm < INFINITY) {
      const float clip = *norm > kMaxNorm ? kMaxNorm / *norm : 1;
      const auto mean = [=](int, float m, float g) { return kMeanDecay * m + (1 - kMeanDecay) * clip * g; };
      lanes.map(kFlatRow, means + at, mean, means + at, grads + at);
      const auto variance = [=](int, float v, float g) {
        return kVarianceDecay * v + (1 - kVarianceDecay) * (clip * g) * (clip * g);
      };
      lanes.map(kFlatRow, variances + at, variance, variances + at, grads + at);
      const float rate = step->rate * rate_factor * step->mean_correction;
      const float correction = step->variance_correction;
      const auto weight = [=](int, float w, float m, float v) {
        return w - rate * m / (sqrtf(v * correction) + kEpsilon);
      };
      lanes.map(kFlatRow, weights + at, weight, weights + at, means + at, variances + at);
      if (rounded_weights != nullptr) {
        lanes.map(kFlatRow, rounded_weights + at, [](int, float w) { return w; }, weights + at);
      }
    }
    lanes.map(kFlatRow, grads + at, [](int) { return 0.F; });
  }
};

}  // namespace qestrel::rows
