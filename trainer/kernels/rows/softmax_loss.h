#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// The cross-entropy of a row of logits, which its gradient then overwrites.
template <class T>
struct SoftmaxLoss {
  T* logits;
  const int32_t* gold;  // Negative for a row of weight zero
  float* losses;
  const float* scale;  // The gradient's factor; null if no gradient is wanted
  int classes;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    T* x = logits + row * classes;
    const int answer = gold[row];
    const float answer_logit = load(x[answer < 0 ? 0 : answer]);
    const float top = lanes.max(classes, Same(), x);
    const float total = lanes.sum(classes, [=](int, float logit) { return exponential(logit - top); }, x);
    if (lanes.first()) losses[row] = answer < 0 ? 0 : logf(total) + (top - answer_logit);
    if (scale == nullptr) return;
    const float weight = answer < 0 ? 0 : *scale;
    const float share = weight / total;
    const auto gradient = [=](int i, float logit) {
      return exponential(logit - top) * share - (i == answer ? weight : 0.F);
    };
    lanes.map(classes, x, gradient, x);
  }
};

}  // namespace qestrel::rows
