#pragma once

#include <array>

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::cpu {

// The lanes of a SIMD register. See rows/scalar.h.
struct Lanes {
  static bool first() { return true; }
  static void share() {}

  template <class Out, class F, class... In>
  static void map(int n, Out* out, F f, const In*... in) {
#pragma omp simd
    for (int i = 0; i < n; ++i) rows::store(out[i], f(i, rows::load(in[i])...));
  }

  template <class F, class... In>
  static float sum(int n, F f, const In*... in) {
    return fold(n, 0, [](float a, float b) { return a + b; }, f, in...);
  }

  template <class F, class... In>
  static float max(int n, F f, const In*... in) {
    return fold(n, -INFINITY, [](float a, float b) { return a > b ? a : b; }, f, in...);
  }

  template <class Put, class F, class... In>
  static void sum_rows(int height, int64_t stride, int n, Put put, F f, const In*... in) {
    std::array<float, 128> sums{};
    for (int r = 0; r < height; ++r) {
#pragma omp simd
      for (int i = 0; i < n; ++i) sums[i] += f(r, rows::load(in[r * stride + i])...);
    }
    for (int i = 0; i < n; ++i) put(i, sums[i]);
  }

 private:
  // OpenMP's own reduction ends with one scalar step for each lane, which costs more than a short row does.
  template <class Join, class F, class... In>
  static float fold(int n, float start, Join join, F f, const In*... in) {
    constexpr int kLanes = 32;
    if (n < kLanes) return one_by_one(0, n, start, join, f, in...);
    std::array<float, kLanes> partial;  // NOLINT(cppcoreguidelines-pro-type-member-init): zeroing it is slow
#pragma omp simd
    for (int i = 0; i < kLanes; ++i) partial[i] = join(start, f(i, rows::load(in[i])...));
    int done = kLanes;
    for (; done + kLanes <= n; done += kLanes) {
#pragma omp simd
      for (int i = 0; i < kLanes; ++i)
        partial[i] = join(partial[i], f(done + i, rows::load(in[done + i])...));
    }
    return one_by_one(done, n, halve<kLanes / 2>(partial.data(), join), join, f, in...);
  }

  template <class Join, class F, class... In>
  static float one_by_one(int first, int end, float result, Join join, F f, const In*... in) {
    for (int i = first; i < end; ++i) result = join(result, f(i, rows::load(in[i])...));
    return result;
  }

  template <int Half, class Join>
  static float halve(float* values, Join join) {
#pragma omp simd
    for (int i = 0; i < Half; ++i) values[i] = join(values[i], values[i + Half]);
    if constexpr (Half > 1) return halve<Half / 2>(values, join);
    return values[0];
  }
};

}  // namespace qestrel::cpu
