#pragma once

#include <cstdint>

namespace qestrel {

struct Sizes {
  int64_t dim = 0;  // The transformers' width, and the LSTMs' units
  int64_t ff = 0;
  int64_t heads = 0;
  int64_t layers = 0;  // In each stack
};

}  // namespace qestrel
