#include "trainer/kernels/cpu/run_rows.h"

#include <omp.h>

#include "trainer/kernels/cpu/lanes.h"
#include "trainer/kernels/cpu/simd.h"

namespace qestrel::cpu {
namespace {

template <class Kernel>
void run(const Kernel& kernel, int64_t count) {
#pragma omp parallel if (count > 1)
  {
    const int64_t first = count * omp_get_thread_num() / omp_get_num_threads();
    const int64_t end = count * (omp_get_thread_num() + 1) / omp_get_num_threads();
    with_simd([=](auto /*width*/) {
      for (int64_t row = first; row < end; ++row) kernel(Lanes{}, row);
    });
  }
}

}  // namespace

void run_rows(const rows::Kernel& kernel, int64_t count) {
  std::visit([count](const auto& chosen) { run(chosen, count); }, kernel);
}

}  // namespace qestrel::cpu
