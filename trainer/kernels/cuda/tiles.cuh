#pragma once

// Tiles of 16 tokens that a warp holds in its registers, and their products on the tensor cores.
// A thread has rows `row(0)` and `row(1)` of every tile and square.

#include <cuda_bf16.h>

#include "trainer/kernels/attention_problem.h"

namespace qestrel::cuda {

constexpr int kTileRows = 16;

__device__ inline int row(int half) { return 8 * half + int(threadIdx.x) % 32 / 4; }

// Which of a square's 16 columns is a thread's i-th of four.
__device__ inline int column(int i) { return 8 * (i / 2) + 2 * (int(threadIdx.x) % 4) + i % 2; }

// Over the four threads that share a row.
template <class Join>
__device__ float across_row(float value, Join join) {
  value = join(value, __shfl_xor_sync(~0U, value, 1));
  return join(value, __shfl_xor_sync(~0U, value, 2));
}

__device__ inline uint32_t pack(float low, float high) {
  const __nv_bfloat162 pair = __floats2bfloat162_rn(low, high);
  return reinterpret_cast<const uint32_t&>(pair);
}

__device__ inline float2 unpack(uint32_t pair) {
  return __bfloat1622float2(reinterpret_cast<const __nv_bfloat162&>(pair));
}

// Each 8 by 8 block of bf16 is one register of every thread.
__device__ inline uint32_t transposed(uint32_t block) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(block));
  return block;
}

// (upper; lower)[16, 8] += a[16, 16] b[8, 16]^T. It needs code built for Ampere or newer.
__device__ inline void multiply_add([[maybe_unused]] float* upper, [[maybe_unused]] float* lower,
                                    [[maybe_unused]] uint4 a, [[maybe_unused]] uint2 b) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(upper[0]), "+f"(upper[1]), "+f"(lower[0]), "+f"(lower[1])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
  __trap();
#endif
}

// The tokens of one sentence from `first` on, in the columns of one head.
struct Place {
  int first;
  int end;
  int head;
};

// Calls visit(half, part, address) for each of the thread's runs of eight elements inside the sentence.
// The tensor cores would give a thread other columns, but sums over columns do not mind their order,
// and this one loads 16 bytes at a time.
template <int Dim, class Visit>
__device__ void each_run(AttentionProblem::Matrix matrix, Place place, Visit visit) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int token = place.first + row(half);
    if (token >= place.end) continue;
    auto* start = static_cast<__nv_bfloat16*>(matrix.data) + token * matrix.stride + place.head * Dim;
#pragma unroll
    for (int part = 0; part < Dim / 32; ++part) {
      visit(half, part, reinterpret_cast<uint4*>(start) + 4 * part + threadIdx.x % 4);
    }
  }
}

// [16, Dim] in bf16. Rows past the sentence's end are zero.
template <int Dim>
struct Tile {
  uint32_t pairs[2][Dim / 8] = {};

  __device__ Tile(AttentionProblem::Matrix matrix, Place place) {
    each_run<Dim>(matrix, place, [&](int half, int part, const uint4* from) {
      const uint4 run = *from;
      uint32_t* to = pairs[half] + 4 * part;
      to[0] = run.x, to[1] = run.y, to[2] = run.z, to[3] = run.w;
    });
  }
};

// [16, 16] in fp32
struct Square {
  float at[2][4] = {};

  // a b^T
  template <int Dim>
  __device__ Square(const Tile<Dim>& a, const Tile<Dim>& b) {
#pragma unroll
    for (int k = 0; k < Dim / 8; k += 2) {
      const uint4 left = {a.pairs[0][k], a.pairs[1][k], a.pairs[0][k + 1], a.pairs[1][k + 1]};
      multiply_add(at[0], at[1], left, {b.pairs[0][k], b.pairs[0][k + 1]});
      multiply_add(at[0] + 2, at[1] + 2, left, {b.pairs[1][k], b.pairs[1][k + 1]});
    }
  }

  // Calls visit(element, half, i).
  template <class Visit>
  __device__ void each(Visit visit) {
#pragma unroll
    for (int n = 0; n < 8; ++n) visit(at[n / 4][n % 4], n / 4, n % 4);
  }
};

// [16, Dim] in fp32
template <int Dim>
struct Sums {
  float at[2][Dim / 4] = {};

  // += a b
  __device__ void add(const Square& a, const Tile<Dim>& b) {
    const uint4 left = {pack(a.at[0][0], a.at[0][1]), pack(a.at[1][0], a.at[1][1]),
                        pack(a.at[0][2], a.at[0][3]), pack(a.at[1][2], a.at[1][3])};
#pragma unroll
    for (int n = 0; n < Dim / 8; ++n) {
      multiply_add(at[0] + 2 * n, at[1] + 2 * n, left,
                   {transposed(b.pairs[0][n]), transposed(b.pairs[1][n])});
    }
  }

  __device__ void scale(int half, float factor) {
#pragma unroll
    for (float& sum : at[half]) sum *= factor;
  }

  __device__ void store(AttentionProblem::Matrix matrix, Place place) const {
    each_run<Dim>(matrix, place, [&](int half, int part, uint4* to) {
      const float* x = at[half] + 8 * part;
      *to = {pack(x[0], x[1]), pack(x[2], x[3]), pack(x[4], x[5]), pack(x[6], x[7])};
    });
  }
};

}  // namespace qestrel::cuda
