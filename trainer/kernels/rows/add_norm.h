#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// A dropout mask is a hash of the step, the site, the token and the element, so it needs no state,
// is never stored, and is the same on any device and any number of ranks.
struct DropoutMask {
  const StepScalars* step = nullptr;  // Null keeps everything
  const int32_t* token_keys = nullptr;
  uint32_t site = 0;
  float rate = 0;

  struct Row {
    uint32_t key;
    uint32_t threshold;
    float scale;

    QESTREL_HOST_DEVICE float operator()(int element) const {
      return scramble(key + uint32_t(element) * 0x9e3779b9U) >= threshold ? scale : 0.F;
    }
  };

  // Calls `work` with the row's mask. Without dropout that is a constant, and nothing is hashed.
  template <class Work>
  QESTREL_HOST_DEVICE void with_row(int64_t row, Work work) const {
    if (step == nullptr) return work([](int) { return 1.F; });
    const uint32_t key = scramble(scramble(step->dropout_key ^ site) + uint32_t(token_keys[row]));
    work(Row{key, uint32_t(rate * 4294967296.F), 1 / (1 - rate)});
  }
};

// It is its own backward pass.
template <class T>
struct DropOut {
  const T* input;
  T* output;
  DropoutMask dropout;
  int dim;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    dropout.with_row(row, [&](auto keep) {
      lanes.map(dim, output + row * dim, [=](int i, float x) { return keep(i) * x; }, input + row * dim);
    });
  }
};

// sum = residual + dropout(branch); normed = layer_norm(sum)
template <class T>
struct AddNorm {
  const float* residual;  // Null counts as zero
  const T* branch;
  const float* gain;
  const float* bias;
  float* sum;
  T* normed;
  float* moments;  // [rows, 2]: the mean, and 1 over the standard deviation
  DropoutMask dropout;
  int dim;
  float epsilon;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t at = row * dim;
    dropout.with_row(row, [&](auto keep) {
      if (residual != nullptr) {
        lanes.map(
            dim, sum + at, [=](int i, float r, float b) { return r + keep(i) * b; }, residual + at,
            branch + at);
      } else {
        lanes.map(dim, sum + at, [=](int i, float b) { return keep(i) * b; }, branch + at);
      }
    });
    // Neither sum waits for the other, which in a short row takes as long as all else. The squares are of
    // distances from a rough mean, so that little cancels.
    lanes.share();
    const float share = 1 / float(dim);
    const float rough = 0.25F * ((sum[at] + sum[at + 1]) + (sum[at + 2] + sum[at + 3]));
    const float mean = share * lanes.sum(dim, Same(), sum + at);
    const float squares = lanes.sum(dim, [=](int, float x) { return (x - rough) * (x - rough); }, sum + at);
    const float variance = share * squares - (mean - rough) * (mean - rough);
    const float scale = 1 / sqrtf((variance < 0 ? 0 : variance) + epsilon);
    const auto normalise = [=](int, float x, float g, float b) { return (x - mean) * scale * g + b; };
    lanes.map(dim, normed + at, normalise, sum + at, gain, bias);
    if (lanes.first()) {
      moments[2 * row] = mean;
      moments[2 * row + 1] = scale;
    }
  }
};

template <class T>
struct AddNormBackward {
  const float* sum_grad;  // Null counts as zero
  const T* normed_grad;
  const float* sum;
  const float* gain;
  const float* moments;
  float* residual_grad;
  T* branch_grad;
  DropoutMask dropout;
  int dim;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t at = row * dim;
    const float mean = moments[2 * row];
    const float scale = moments[2 * row + 1];
    const auto product = [](int, float dy, float g) { return dy * g; };
    const auto along = [=](int, float dy, float g, float x) { return dy * g * (x - mean); };
    const float shift = lanes.sum(dim, product, normed_grad + at, gain) / float(dim);
    const float slope = lanes.sum(dim, along, normed_grad + at, gain, sum + at) * scale * scale / float(dim);
    const auto through_norm = [=](int, float dy, float g, float x) {
      return scale * (dy * g - shift - (x - mean) * slope);
    };
    if (sum_grad != nullptr) {
      const auto both = [=](int i, float dy, float g, float x, float ds) {
        return ds + through_norm(i, dy, g, x);
      };
      lanes.map(dim, residual_grad + at, both, normed_grad + at, gain, sum + at, sum_grad + at);
    } else {
      lanes.map(dim, residual_grad + at, through_norm, normed_grad + at, gain, sum + at);
    }
    dropout.with_row(row, [&](auto keep) {
      lanes.map(dim, branch_grad + at, [=](int i, float dx) { return keep(i) * dx; }, residual_grad + at);
    });
  }
};

}  // namespace qestrel::rows
