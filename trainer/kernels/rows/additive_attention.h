#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// The attention of Bahdanau et al. (2015) for one time step; a row is a sentence. Source token i has the
// score v . tanh(key_i + query), and the context is the mean of the values under the scores' softmax.
template <class T>
struct Attended {
  const T* keys;             // [source tokens, units]
  const T* values;           // [source tokens, 2 * units]
  const float* v;            // [units]
  const int32_t* offsets;    // Of the source sentences
  const int32_t* sentences;  // Each row's
  const float* queries;      // [rows, 4 * units]: the first `units` of each
  int units;
};

// The softmax is taken on the way, so that no lane reads what another has written.
template <class T>
struct AdditiveAttention {
  Attended<T> in;
  float* contexts;  // [rows, 2 * units]
  T* rounded_contexts;
  float* log_sums;  // [rows]

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int wide = 2 * in.units;
    float* context = contexts + row * wide;
    lanes.map(wide, context, [](int) { return 0.F; });
    float top = -INFINITY;
    float total = 0;
    for (int64_t i = in.offsets[in.sentences[row]]; i < in.offsets[in.sentences[row] + 1]; ++i) {
      const auto term = [](int, float v, float key, float query) {
        return v * hyperbolic_tangent(key + query);
      };
      const float score =
          lanes.sum(in.units, term, in.v, in.keys + i * in.units, in.queries + 2 * row * wide);
      const float fade = score > top ? exponential(top - score) : 1;
      top = score > top ? score : top;
      const float weight = exponential(score - top);
      total = total * fade + weight;
      lanes.map(
          wide, context, [=](int, float sum, float x) { return sum * fade + weight * x; }, context,
          in.values + i * wide);
    }
    lanes.map(wide, context, [share = 1 / total](int, float sum) { return sum * share; }, context);
    lanes.map(wide, rounded_contexts + row * wide, Same(), context);
    if (lanes.first()) log_sums[row] = top + logf(total);
  }
};

template <class T>
struct AdditiveAttentionBackward {
  Attended<T> in;
  const float* contexts;
  const float* log_sums;
  const T* output_grad;  // The contexts' gradient from outside the GRU
  float* context_grad;   // That through its gates, to which this adds the other
  float* scratch;        // [rows, 2 * units]
  float* key_grad;       // These three are added to
  float* value_grad;
  float* v_grad;  // [rows, units]
  T* query_grad;  // Laid out as the queries

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int n = in.units;
    const int wide = 2 * n;
    float* dc = context_grad + row * wide;
    float* squashed = scratch + row * wide;
    float* dq = squashed + n;
    float* dv = v_grad + row * n;
    const auto product = [](int, float a, float b) { return a * b; };
    lanes.map(wide, dc, [](int, float a, float b) { return a + b; }, dc, output_grad + row * wide);
    lanes.map(n, dq, [](int) { return 0.F; });
    const float mean = lanes.sum(wide, product, dc, contexts + row * wide);
    for (int64_t i = in.offsets[in.sentences[row]]; i < in.offsets[in.sentences[row] + 1]; ++i) {
      const auto squash = [](int, float key, float query) { return hyperbolic_tangent(key + query); };
      lanes.map(n, squashed, squash, in.keys + i * n, in.queries + 2 * row * wide);
      const float weight = exponential(lanes.sum(n, product, in.v, squashed) - log_sums[row]);
      const float score_grad = weight * (lanes.sum(wide, product, dc, in.values + i * wide) - mean);
      float* dvalue = value_grad + i * wide;
      lanes.map(wide, dvalue, [=](int, float sum, float d) { return sum + weight * d; }, dvalue, dc);
      lanes.map(n, dv, [=](int, float sum, float t) { return sum + score_grad * t; }, dv, squashed);
      const auto through_tanh = [=](int, float sum, float v, float t) {
        return sum + score_grad * v * (1 - t * t);
      };
      lanes.map(n, key_grad + i * n, through_tanh, key_grad + i * n, in.v, squashed);
      lanes.map(n, dq, through_tanh, dq, in.v, squashed);
    }
    lanes.map(n, query_grad + 2 * row * wide, Same(), dq);
  }
};

}  // namespace qestrel::rows
