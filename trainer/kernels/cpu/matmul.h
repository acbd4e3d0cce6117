#pragma once

#include <cstdint>
#include <string>

namespace qestrel::cpu {

// All that decides which oneDNN kernel does out[m, n] = a[m, k] b[k, n]. Strides count elements.
struct Product {
  int64_t m, n, k;
  int64_t a_row_stride, a_column_stride;
  int64_t b_row_stride, b_column_stride;
  int64_t out_row_stride;
  bool bf16_operands, bf16_out;
  bool bias, relu, accumulate;

  auto operator<=>(const Product&) const = default;
};

void multiply(const Product& product, void* out, void* a, void* b, void* bias);

// Whether the processor multiplies bf16 itself, and whether oneDNN can at least emulate it.
bool has_native_bf16();
bool can_emulate_bf16();

std::string onednn_version();

}  // namespace qestrel::cpu
