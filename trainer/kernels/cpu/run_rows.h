#pragma once

#include "trainer/kernels/rows/kernel.h"

namespace qestrel::cpu {

void run_rows(const rows::Kernel& kernel, int64_t count);

}  // namespace qestrel::cpu
