#include "trainer/kernels/cpu/int16.h"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <vector>

#define QESTREL_AVX2 [[gnu::target("avx2,fma")]]

namespace qestrel::cpu::int16 {
namespace {

constexpr int64_t kLanes = 8;
constexpr int64_t kLines = 2 * kLanes;  // Of a panel: rows of a, or columns of b
constexpr int64_t kHeight = 4;          // The rows whose sums are in registers at once
constexpr int64_t kStretch = 256;
constexpr int64_t kLevels = 2895;
static_assert(kStretch * kLevels * kLevels <= INT32_MAX);

using Floats = float __attribute__((vector_size(32)));
using Ints = int32_t __attribute__((vector_size(32)));

// One number for each line of a panel. A panel has a row of scales before each stretch, and then a row for
// every two elements, which share an integer.
struct alignas(64) Row {
  std::array<Ints, 2> halves;
};
using FloatRow = std::array<Floats, 2>;
using Tile = std::array<FloatRow, kLines>;

constexpr int64_t parts(int64_t whole, int64_t part) { return (whole + part - 1) / part; }

int64_t panel_rows(int64_t depth) { return parts(depth, kStretch) + parts(depth, 2); }

// An operand, as lines that run along the sum. One of the strides is 1.
struct Lines {
  const float* first;
  int64_t count, depth;
  int64_t line_stride, depth_stride;

  int64_t packed_rows() const { return parts(count, kLines) * panel_rows(depth); }
};

Lines columns_of_b(const Product& p, const void* b) {
  return {static_cast<const float*>(b), p.n, p.k, p.b_column_stride, p.b_row_stride};
}

QESTREL_AVX2 __m256i first_lanes(int64_t count) {
  return __m256i(Ints{0, 1, 2, 3, 4, 5, 6, 7} < int32_t(count));
}

// Zeros after `count`.
QESTREL_AVX2 Floats load(const float* from, int64_t count) {
  return count >= kLanes ? _mm256_loadu_ps(from) : _mm256_maskload_ps(from, first_lanes(count));
}

QESTREL_AVX2 void store(float* to, Floats values, int64_t count) {
  count >= kLanes ? _mm256_storeu_ps(to, values) : _mm256_maskstore_ps(to, first_lanes(count), values);
}

// Turns eight elements of four lines: result j holds each line's element j, and then each one's j + 4.
QESTREL_AVX2 std::array<Floats, 4> turned(const float* from, int64_t stride, int64_t lines, int64_t depth) {
  std::array<Floats, 4> x;
  for (int64_t i = 0; i < 4; ++i) x[i] = i < lines ? load(from + i * stride, depth) : Floats{};
  const Floats low01 = _mm256_unpacklo_ps(x[0], x[1]);
  const Floats high01 = _mm256_unpackhi_ps(x[0], x[1]);
  const Floats low23 = _mm256_unpacklo_ps(x[2], x[3]);
  const Floats high23 = _mm256_unpackhi_ps(x[2], x[3]);
  return {_mm256_shuffle_ps(low01, low23, 0x44), _mm256_shuffle_ps(low01, low23, 0xee),
          _mm256_shuffle_ps(high01, high23, 0x44), _mm256_shuffle_ps(high01, high23, 0xee)};
}

// Copies one stretch of one panel, with zeros up to the next even depth.
[[gnu::flatten]] QESTREL_AVX2 void gather(const Lines& x, FloatRow* to) {
  if (x.depth_stride != 1) {
    for (int64_t k = 0; k < x.depth; ++k) {
      const float* from = x.first + k * x.depth_stride;
      to[k] = {load(from, x.count), load(from + kLanes, x.count - kLanes)};
    }
    if (x.depth % 2 != 0) to[x.depth] = {};
    return;
  }
  for (int64_t half = 0; half < 2; ++half) {
    const int64_t lines = x.count - half * kLanes;
    for (int64_t k = 0; k < x.depth; k += kLanes) {
      const float* from = x.first + half * kLanes * x.line_stride + k;
      const auto upper = turned(from, x.line_stride, lines, x.depth - k);
      const auto lower = turned(from + 4 * x.line_stride, x.line_stride, lines - 4, x.depth - k);
      for (int64_t j = 0; j < 4; ++j) {
        to[k + j][half] = _mm256_permute2f128_ps(upper[j], lower[j], 0x20);
        to[k + j + 4][half] = _mm256_permute2f128_ps(upper[j], lower[j], 0x31);
      }
    }
  }
}

QESTREL_AVX2 void round_stretch(const FloatRow* from, int64_t pairs, Row* to) {
  for (int half = 0; half < 2; ++half) {
    // Compared as integers, NaN and infinity are the largest, and reach the result through the scale.
    Ints largest = Ints(Floats{} + 1e-30F);
    for (int64_t k = 0; k < 2 * pairs; ++k) {
      const Ints size = Ints(from[k][half]) & INT32_MAX;
      largest = size > largest ? size : largest;
    }
    to[0].halves[half] = Ints(Floats(largest) / kLevels);
    const Floats factor = kLevels / Floats(largest);
    for (int64_t pair = 0; pair < pairs; ++pair) {
      const __m256i even = _mm256_cvtps_epi32(from[2 * pair][half] * factor);
      const __m256i odd = _mm256_cvtps_epi32(from[2 * pair + 1][half] * factor);
      to[1 + pair].halves[half] = Ints(_mm256_blend_epi16(even, _mm256_slli_epi32(odd, 16), 0xaa));
    }
  }
}

// Shares the work among the threads of the caller's team, and does not wait for them.
void pack_lines(const Lines& x, Row* to) {
  const int64_t panels = parts(x.count, kLines);
  const int64_t stretches = parts(x.depth, kStretch);
  const bool along = x.depth_stride == 1;  // The order of the memory
  alignas(64) std::array<FloatRow, kStretch> gathered;
#pragma omp for nowait
  for (int64_t i = 0; i < panels * stretches; ++i) {
    const int64_t panel = along ? i / stretches : i % panels;
    const int64_t k = kStretch * (along ? i % stretches : i / panels);
    const int64_t depth = std::min(kStretch, x.depth - k);
    gather({x.first + panel * kLines * x.line_stride + k * x.depth_stride, x.count - panel * kLines, depth,
            x.line_stride, x.depth_stride},
           gathered.data());
    round_stretch(gathered.data(), parts(depth, 2), to + panel * panel_rows(x.depth) + panel_rows(k));
  }
}

QESTREL_AVX2 __m256i broadcast(const Row& row, int64_t line) {
  return __m256i(_mm256_broadcast_ss(reinterpret_cast<const float*>(&row) + line));
}

// Adds one stretch to kHeight rows of the tile, from `line` on.
QESTREL_AVX2 void add_rows(const Row* a, const Row* b, int64_t pairs, int64_t line, Tile& tile) {
  std::array<std::array<Ints, 2>, kHeight> sums = {};
#pragma GCC unroll 4
  for (int64_t pair = 1; pair <= pairs; ++pair) {
    const auto left = __m256i(b[pair].halves[0]);
    const auto right = __m256i(b[pair].halves[1]);
    for (int i = 0; i < kHeight; ++i) {
      const __m256i both = broadcast(a[pair], line + i);
      sums[i][0] += Ints(_mm256_madd_epi16(both, left));
      sums[i][1] += Ints(_mm256_madd_epi16(both, right));
    }
  }
  for (int i = 0; i < kHeight; ++i) {
    for (int half = 0; half < 2; ++half) {
      tile[line + i][half] += __builtin_convertvector(sums[i][half], Floats) * Floats(b->halves[half]) *
                              Floats(broadcast(*a, line + i));
    }
  }
}

// The part of the result that begins at (row, column), of a panel of each operand.
[[gnu::flatten]] QESTREL_AVX2 void multiply_panels(const Product& p, const Operands& operands, const Row* a,
                                                   const Row* b, int64_t row, int64_t column) {
  const int64_t height = std::min(kLines, p.m - row);
  const int64_t width = p.n - column;
  float* out = static_cast<float*>(operands.out) + row * p.out_row_stride + column;
  FloatRow bias = {};
  if (p.bias != Element::kNone) {
    const float* from = static_cast<const float*>(operands.bias) + column;
    bias = {load(from, width), load(from + kLanes, width - kLanes)};
  }
  Tile tile;
  tile.fill(bias);
  for (int64_t i = 0; i < height; ++i) __builtin_prefetch(out + i * p.out_row_stride, 1, 2);
  for (int64_t k = 0; k < p.k; k += kStretch, a += panel_rows(kStretch), b += panel_rows(kStretch)) {
    const int64_t pairs = parts(std::min(kStretch, p.k - k), 2);
    for (int64_t line = 0; line < height; line += kHeight) add_rows(a, b, pairs, line, tile);
  }
  for (int64_t i = 0; i < height; ++i) {
    for (int64_t half = 0; half < 2; ++half) {
      float* to = out + i * p.out_row_stride + half * kLanes;
      Floats values = tile[i][half];
      if (p.accumulate) values += load(to, width - half * kLanes);
      if (p.relu) values = values < 0 ? 0 : values;
      store(to, values, width - half * kLanes);
    }
  }
}

}  // namespace

int64_t packed_bytes(const Product& product) {
  return columns_of_b(product, nullptr).packed_rows() * int64_t(sizeof(Row));
}

void pack(const Product& product, const void* from, void* to) {
#pragma omp parallel
  pack_lines(columns_of_b(product, from), static_cast<Row*>(to));
}

void multiply(const Product& p, const Operands& operands) {
  const Lines rows = {static_cast<const float*>(operands.a), p.m, p.k, p.a_row_stride, p.a_column_stride};
  const Lines columns = columns_of_b(p, operands.b);
  const bool is_packed = p.b_row_stride == 0;
  thread_local std::vector<Row> scratch;
  scratch.resize(
      std::max<size_t>(scratch.size(), rows.packed_rows() + (is_packed ? 0 : columns.packed_rows())));
  Row* const a = scratch.data();
  Row* const b = is_packed ? static_cast<Row*>(operands.b) : a + rows.packed_rows();
  // A band of a's panels stays in the second cache while b's pass it.
  const int64_t stride = panel_rows(p.k);
  const int64_t band = std::max<int64_t>(2, (192 << 10) / int64_t(sizeof(Row)) / (stride + 1));
  const int64_t row_panels = parts(p.m, kLines);
  const int64_t bands = parts(row_panels, band);
#pragma omp parallel
  {
    pack_lines(rows, a);
    if (!is_packed) pack_lines(columns, b);
#pragma omp barrier
#pragma omp for collapse(2) schedule(guided) nowait
    for (int64_t which = 0; which < bands; ++which) {
      for (int64_t j = 0; j < parts(p.n, kLines); ++j) {
        for (int64_t i = which * row_panels / bands; i < (which + 1) * row_panels / bands; ++i)
          multiply_panels(p, operands, a + i * stride, b + j * stride, i * kLines, j * kLines);
      }
    }
  }
}

}  // namespace qestrel::cpu::int16
