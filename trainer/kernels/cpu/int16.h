#pragma once

// Products of fp32 matrices in 16-bit integers, of which AVX2 multiplies twice as many at a time.
// Each stretch of 256 elements along the sum has a scale of its own, in each row of a and each column of b.
// An element is rounded to 1/2,895 of the largest there, and the stretch is summed exactly.

#include "trainer/kernels/cpu/matmul.h"

namespace qestrel::cpu::int16 {

// As their namesakes in matmul.h. They need AVX2, and have no GELU.
void multiply(const Product& product, const Operands& operands);
int64_t packed_bytes(const Product& product);
void pack(const Product& product, const void* from, void* to);

}  // namespace qestrel::cpu::int16
