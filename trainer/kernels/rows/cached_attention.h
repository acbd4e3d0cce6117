#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// The self-attention of each hypothesis's newest position; a row is one head of one hypothesis.
// Hypotheses share the cached keys and values of their common ancestors, so a search never moves those.
template <class T>
struct CachedAttention {
  const T* qkv;         // [hypotheses, 3 * dim], for the queries
  const T* cache;       // [all positions so far, 2 * dim]: keys and values
  const int32_t* seen;  // [hypotheses, steps]: each one's rows of the cache
  float* weights;       // [rows, steps rounded up to a multiple of 16], work space
  float* sums;          // [hypotheses, dim], work space
  T* result;            // [hypotheses, dim]
  int steps;
  int heads;
  int head_dim;

  static constexpr int kUnit = 16;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t dim = int64_t(heads) * head_dim;
    const int64_t column = row % heads * head_dim;
    const int32_t* places = seen + row / heads * steps;
    const T* query = qkv + row / heads * 3 * dim + column;
    const int padded = (steps + kUnit - 1) / kUnit * kUnit;
    float* weight = weights + row * padded;
    float top = -INFINITY;
    for (int j = 0; j < steps; ++j) {
      const T* key = cache + 2 * dim * places[j] + column;
      const float score = lanes.sum(head_dim, [](int, float q, float k) { return q * k; }, query, key);
      top = score > top ? score : top;
      if (lanes.first()) weight[j] = score;
    }
    lanes.share();
    const float scale = 1 / sqrtf(float(head_dim));
    const auto raise = [=, n = steps](int j, float score) {
      const float value = exponential(scale * (score - top));
      return j < n ? value : 0.F;
    };
    lanes.map(padded, weight, raise, weight);
    lanes.share();
    float* sum = sums + row * head_dim;
    lanes.map(head_dim, sum, [](int) { return 0.F; });
    float total = 0;
    for (int j = 0; j < steps; ++j) {
      total += weight[j];
      lanes.map(
          head_dim, sum, [w = weight[j]](int, float s, float value) { return s + w * value; }, sum,
          cache + 2 * dim * places[j] + dim + column);
    }
    lanes.map(
        head_dim, result + row * head_dim, [share = 1 / total](int, float s) { return s * share; }, sum);
  }
};

}  // namespace qestrel::rows
