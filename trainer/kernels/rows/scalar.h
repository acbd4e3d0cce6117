#pragma once

// Number types and maths for the row kernels, on host and device.
//
// A row kernel is a struct of pointers whose operator()(lanes, row) does one row's work. It states its
// maths on single floats, and `lanes` spreads that over a SIMD register (cpu/lanes.h) or over GPU
// threads (cuda/lanes.cuh). Inputs are pointers to float or Bf16, and `f` gets their elements as floats:
//
//   lanes.map(n, out, f, in...)                     out[i] = f(i, in[i]...)
//   lanes.sum(n, f, in...), lanes.max(n, f, in...)  over i, the same value for every lane
//   lanes.sum_rows(rows, stride, n, put, f, in...)  put(i, sum over r of f(r, in[r * stride + i]...))
//   lanes.first()                                   true for the one lane that writes a row's single values
//   lanes.share()                                   after it, a lane may read what another has written
//
// In sum_rows, n is at most 128.
// On a GPU, n and every row's offset are multiples of 4.

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#define QESTREL_HOST_DEVICE __host__ __device__
#else
#define QESTREL_HOST_DEVICE
#endif

namespace qestrel::rows {

template <class To, class From>
QESTREL_HOST_DEVICE To bits_as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

enum class Bf16 : uint16_t {};

QESTREL_HOST_DEVICE inline float load(float value) { return value; }
QESTREL_HOST_DEVICE inline float load(Bf16 value) { return bits_as<float>(uint32_t(value) << 16); }

QESTREL_HOST_DEVICE inline void store(float& out, float value) { out = value; }
QESTREL_HOST_DEVICE inline void store(Bf16& out, float value) {
#ifdef __CUDA_ARCH__
  out = Bf16(__bfloat16_as_ushort(__float2bfloat16(value)));
#else
  const auto bits = bits_as<uint32_t>(value);
  out = Bf16((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);  // To nearest, ties to even
#endif
}

constexpr float kRound = 12582912.F;  // 1.5 * 2^23: adding it leaves a whole number in the low bits

QESTREL_HOST_DEVICE inline void store(int8_t& out, float value) {
  out = int8_t(bits_as<uint32_t>(value + kRound));
}

// For `f`, where the element is wanted as it is.
struct Same {
  QESTREL_HOST_DEVICE float operator()(int /*place*/, float x) const { return x; }
};

// e^x to about one part in 10^7. The host's is written out so that a loop around it vectorises.
QESTREL_HOST_DEVICE inline float exponential(float x) {
#ifdef __CUDA_ARCH__
  return __expf(x);
#else
  x = x < -80.F ? -80.F : x;
  x = x > 80.F ? 80.F : x;
  const float shifted = x * 1.44269504F + kRound;
  const float twos = shifted - kRound;
  const float r = (x - twos * 0.693359375F) + twos * 2.12194440e-4F;  // x - twos * ln 2, in two parts
  const float series =
      1 + r * (1 + r * (0.5F + r * (1 / 6.F + r * (1 / 24.F + r * (1 / 120.F + r * (1 / 720.F))))));
  return series * bits_as<float>((bits_as<uint32_t>(shifted) + 127) << 23);
#endif
}

QESTREL_HOST_DEVICE inline float logistic(float x) { return 1 / (1 + exponential(-x)); }
QESTREL_HOST_DEVICE inline float hyperbolic_tangent(float x) { return 2 * logistic(2 * x) - 1; }

QESTREL_HOST_DEVICE inline uint32_t scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x7feb352dU;
  x = (x ^ (x >> 15)) * 0x846ca68bU;
  return x ^ (x >> 16);
}

// What changes from step to step. It lives in a tensor, so that no kernel launch depends on the step.
struct StepScalars {
  static constexpr int kMaxTerms = 4;

  float term_scale[kMaxTerms];  // NOLINT(modernize-avoid-c-arrays): std::array is not for device code
  uint32_t dropout_key;         // A hash of the seed and the step's number
  float rate;
  float mean_correction;  // Adam's bias corrections, as factors
  float variance_correction;
};

}  // namespace qestrel::rows
