#pragma once

#include "trainer/kernels/rows/gelu.h"

namespace qestrel::rows {

// Rounds a row to whole numbers from -levels to levels, which its scale turns back into about its values.
template <class T>
struct Quantise {
  const T* input;
  const float* factors;  // [dim], by which the input is first multiplied; may be null
  int8_t* output;
  float* scales;  // [rows]
  int dim;
  float levels;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const auto round = [&](auto value, const auto*... in) {
      const float largest = lanes.max(dim, [=](int, auto... x) { return fabsf(value(x...)); }, in...);
      const float stretch = largest > 1e-30F ? levels / largest : 0;
      lanes.map(dim, output + row * dim, [=](int, auto... x) { return value(x...) * stretch; }, in...);
      if (lanes.first()) scales[row] = largest / levels;
    };
    if (factors == nullptr) return round([](float x) { return x; }, input + row * dim);
    round([](float x, float factor) { return x * factor; }, input + row * dim, factors);
  }
};

// Finishes a product whose left operand was quantised, in place.
template <class T>
struct Rescale {
  T* values;
  const float* scales;  // [rows]
  const T* bias;        // Null counts as zero, and goes with no activation
  int dim;
  bool relu;
  bool gelu;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    T* x = values + row * dim;
    const float scale = scales[row];
    const auto finish = [&](auto activate) {
      lanes.map(dim, x, [=](int, float sum, float b) { return activate(sum * scale + b); }, x, bias);
    };
    if (bias == nullptr) return lanes.map(dim, x, [=](int, float sum) { return sum * scale; }, x);
    if (relu) return finish([](float y) { return y > 0 ? y : 0.F; });
    if (gelu) return finish([](float y) { return y * normal_at(y).below; });
    finish([](float y) { return y; });
  }
};

}  // namespace qestrel::rows
