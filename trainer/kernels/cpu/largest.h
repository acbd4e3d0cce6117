#pragma once

#include <cstdint>

namespace qestrel::cpu {

// As Backend::largest, for the kernels that are compiled without LibTorch.
struct LargestProblem {
  const void* matrix;  // [rows, columns]
  bool bf16;
  int64_t rows;
  int columns;
  int count;
  float* values;    // [rows, count]
  int64_t* places;  // [rows, count]
};

void find_largest(const LargestProblem& problem);

}  // namespace qestrel::cpu
