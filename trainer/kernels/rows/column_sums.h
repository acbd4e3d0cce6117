#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// Sums the columns of each band of rows. One "row" of this kernel is one tile of one band.
// Bands are summed in a second pass, not with atomics, so the result is the same every time.
template <class T>
struct ColumnSums {
  static constexpr int kTile = 128;

  const T* values;  // [rows, dim]
  float* sums;      // [bands, dim]
  int64_t rows;
  int64_t band_rows;
  int dim;
  bool accumulate;
  // If given, each value is first multiplied by the layer-normalised `inputs`: the gradient of a norm's gain.
  const float* inputs = nullptr;
  const float* moments = nullptr;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t task) const {
    const int tiles = (dim + kTile - 1) / kTile;
    const int64_t band = task / tiles;
    const int column = int(task % tiles) * kTile;
    const int width = dim - column < kTile ? dim - column : kTile;
    const int64_t first = band * band_rows;
    const int height = int(rows - first < band_rows ? rows - first : band_rows);
    const int64_t at = first * dim + column;
    float* out = sums + band * dim + column;
    const auto put = [out, add = accumulate](int i, float sum) { out[i] = add ? out[i] + sum : sum; };
    if (inputs == nullptr) {
      lanes.sum_rows(height, dim, width, put, Same(), values + at);
    } else {
      const float* m = moments + 2 * first;
      const auto weighted = [m](int64_t r, float value, float x) {
        return value * (x - m[2 * r]) * m[2 * r + 1];
      };
      lanes.sum_rows(height, dim, width, put, weighted, values + at, inputs + at);
    }
  }
};

}  // namespace qestrel::rows
