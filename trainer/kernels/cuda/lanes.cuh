#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::cuda {

constexpr int kWarp = 32;

// A warp, or a whole block of `Threads`, that shares one row. See rows/scalar.h.
// A thread always has the same four neighbouring elements, so it may read back what it has written.
template <int Threads>
struct Lanes {
  static __device__ int lane() { return int(threadIdx.x) % Threads; }
  static __device__ bool first() { return lane() == 0; }
  static __device__ void share() { Threads == kWarp ? __syncwarp() : __syncthreads(); }

  template <class Out, class F, class... In>
  static __device__ void map(int n, Out* out, F f, const In*... in) {
    for (int i = 4 * lane(); i < n; i += 4 * Threads) {
      Four<Out> result;
      each_of_four([&](int j, auto... x) { rows::store(result.at[j], f(i + j, x...)); }, four(in + i)...);
      *reinterpret_cast<Four<Out>*>(out + i) = result;
    }
  }

  template <class F, class... In>
  static __device__ float sum(int n, F f, const In*... in) {
    return fold(n, 0, [](float a, float b) { return a + b; }, f, in...);
  }

  template <class F, class... In>
  static __device__ float max(int n, F f, const In*... in) {
    return fold(n, -INFINITY, [](float a, float b) { return fmaxf(a, b); }, f, in...);
  }

  // Each warp of the block takes its share of the rows.
  template <class Put, class F, class... In>
  static __device__ void sum_rows(int height, int64_t stride, int n, Put put, F f, const In*... in) {
    __shared__ Four<float> partial[Threads / kWarp][kWarp];
    const int i = 4 * (lane() % kWarp);
    Four<float> sums = {};
#pragma unroll 4
    for (int r = lane() / kWarp; r < height && i < n; r += Threads / kWarp) {
      each_of_four([&](int j, auto... x) { sums.at[j] += f(r, x...); }, four(in + r * stride + i)...);
    }
    partial[lane() / kWarp][lane() % kWarp] = sums;
    __syncthreads();
    if (lane() >= n) return;
    float total = 0;
    for (const auto& warp : partial) total += warp[lane() / 4].at[lane() % 4];
    put(lane(), total);
  }

 private:
  template <class T>
  struct alignas(4 * sizeof(T)) Four {
    T at[4];
  };

  template <class T>
  static __device__ Four<T> four(const T* from) {
    return *reinterpret_cast<const Four<T>*>(from);
  }

  template <class F, class... T>
  static __device__ void each_of_four(F f, Four<T>... x) {
#pragma unroll
    for (int j = 0; j < 4; ++j) f(j, rows::load(x.at[j])...);
  }

  template <class Join, class F, class... In>
  static __device__ float fold(int n, float start, Join join, F f, const In*... in) {
    float value = start;
#pragma unroll 4
    for (int i = 4 * lane(); i < n; i += 4 * Threads) {
      each_of_four([&](int j, auto... x) { value = join(value, f(i + j, x...)); }, four(in + i)...);
    }
    for (int reach = kWarp / 2; reach > 0; reach /= 2)
      value = join(value, __shfl_xor_sync(~0U, value, reach));
    if constexpr (Threads > kWarp) {
      __shared__ float of_warp[Threads / kWarp];
      if (lane() % kWarp == 0) of_warp[lane() / kWarp] = value;
      __syncthreads();
      value = start;
      for (const float part : of_warp) value = join(value, part);
      __syncthreads();
    }
    return value;
  }
};

}  // namespace qestrel::cuda
