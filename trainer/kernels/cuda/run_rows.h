#pragma once

#include "trainer/kernels/rows/kernel.h"

struct CUstream_st;

namespace qestrel::cuda {

void run_rows(const rows::Kernel& kernel, int64_t count, CUstream_st* stream);

}  // namespace qestrel::cuda
