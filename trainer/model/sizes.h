#pragma once

#include <cstdint>

namespace qestrel {

struct Sizes {
  int64_t dim = 0;  // The transformers' width, or the units of the Bi-RNN's GRUs
  int64_t ff = 0;   // The feed-forward width, or the Bi-RNN's maxout units and quality vectors
  int64_t heads = 0;
  int64_t layers = 0;     // In each stack
  int64_t embedding = 0;  // The Bi-RNN's only
  int64_t units = 0;      // Of the estimator's LSTM or GRU; the bi-directional model's has `dim`
};

}  // namespace qestrel
