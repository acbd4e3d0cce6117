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
struct Update {
  static constexpr float kMeanDecay = 0.9F;  // Adam's
  static constexpr float kVarianceDecay = 0.98F;
  static constexpr float kEpsilon = 1e-8F;
  static constexpr float kAdadeltaDecay = 0.95F;  // As in Bahdanau et al. (2015)
  static constexpr float kAdadeltaEpsilon = 1e-6F;
  static constexpr float kMaxNorm = 1;

  float* weights;
  Bf16* rounded_weights;  // Null in fp32
  float* grads;
  float* means;  // Adam's of the gradient, or Adadelta's of the squared change
  float* variances;
  const StepScalars* step;
  const float* norm;
  float rate_factor;
  bool adadelta;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t at = row * kFlatRow;
    if (*norm < INFINITY) {
      const float clip = *norm > kMaxNorm ? kMaxNorm / *norm : 1;
      if (adadelta) {
        by_adadelta(lanes, at, clip);
      } else {
        by_adam(lanes, at, clip);
      }
      if (rounded_weights != nullptr) {
        lanes.map(kFlatRow, rounded_weights + at, Same(), weights + at);
      }
    }
    lanes.map(kFlatRow, grads + at, [](int) { return 0.F; });
  }

  // averages = decay * averages + (1 - decay) * (factor * grads)^2
  template <class Lanes>
  QESTREL_HOST_DEVICE void average_squares(Lanes lanes, int64_t at, float* averages, float decay,
                                           float factor) const {
    const auto average = [=](int, float v, float g) {
      return decay * v + (1 - decay) * (factor * g) * (factor * g);
    };
    lanes.map(kFlatRow, averages + at, average, averages + at, grads + at);
  }

  template <class Lanes>
  QESTREL_HOST_DEVICE void by_adam(Lanes lanes, int64_t at, float clip) const {
    const auto mean = [=](int, float m, float g) { return kMeanDecay * m + (1 - kMeanDecay) * clip * g; };
    lanes.map(kFlatRow, means + at, mean, means + at, grads + at);
    average_squares(lanes, at, variances, kVarianceDecay, clip);
    const float rate = step->rate * rate_factor * step->mean_correction;
    const float correction = step->variance_correction;
    const auto weight = [=](int, float w, float m, float v) {
      return w - rate * m / (sqrtf(v * correction) + kEpsilon);
    };
    lanes.map(kFlatRow, weights + at, weight, weights + at, means + at, variances + at);
  }

  template <class Lanes>
  QESTREL_HOST_DEVICE void by_adadelta(Lanes lanes, int64_t at, float clip) const {
    average_squares(lanes, at, variances, kAdadeltaDecay, clip);
    const auto change = [=](int, float g, float m, float v) {
      return clip * g * sqrtf((m + kAdadeltaEpsilon) / (v + kAdadeltaEpsilon));
    };
    lanes.map(kFlatRow, grads + at, change, grads + at, means + at, variances + at);
    average_squares(lanes, at, means, kAdadeltaDecay, 1);
    const float rate = step->rate * rate_factor;
    lanes.map(
        kFlatRow, weights + at, [=](int, float w, float d) { return w - rate * d; }, weights + at,
        grads + at);
  }
};

}  // namespace qestrel::rows
