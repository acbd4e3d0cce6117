#pragma once

#include <cstdint>
#include <string>

namespace qestrel::cpu {

enum class Element : uint8_t { kNone, kFp32, kBf16, kInt8 };

// All that decides which oneDNN kernel does out[m, n] = a[m, k] b[k, n]. Strides count elements.
struct Product {
  int64_t m, n, k;
  int64_t a_row_stride, a_column_stride;
  int64_t b_row_stride, b_column_stride;  // Both 0 if b is from pack()
  int64_t out_row_stride;
  Element operands, out, bias;
  bool relu, gelu, accumulate;

  auto operator<=>(const Product&) const = default;
};

struct Operands {
  void *out, *a, *b, *bias;
  float* scales;  // In int8, for each column of b
};

void multiply(const Product& product, const Operands& operands);

// Copies a product's b, whose elements are of the kind `from_element`, into the layout that its kernel reads.
int64_t packed_bytes(const Product& product);
void pack(const Product& product, Element from_element, void* from, void* to);

// Whether the processor multiplies this type itself, and whether oneDNN can at least emulate bf16.
bool has_native_bf16();
bool has_native_int8();
bool can_emulate_bf16();

std::string onednn_version();

}  // namespace qestrel::cpu
