#pragma once

#include <type_traits>

namespace qestrel::cpu {

template <int Floats>
using Width = std::integral_constant<int, Floats>;

// Each of these inlines `work` whole, and so compiles it for its own instruction set.
template <class Work>
__attribute__((flatten)) void with_baseline(const Work& work) {
  work(Width<4>{});
}

#ifdef __x86_64__
template <class Work>
__attribute__((target("avx2,fma"), flatten)) void with_avx2(const Work& work) {
  work(Width<8>{});
}

template <class Work>
__attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx2,fma"), flatten)) void with_avx512(
    const Work& work) {
  work(Width<16>{});
}
#endif

// The floats in this processor's widest register. LibTorch's ATEN_CPU_CAPABILITY variable lowers it.
int simd_floats();

// Calls `work(Width<simd_floats()>{})`, compiled for that register.
template <class Work>
void with_simd(const Work& work) {
#ifdef __x86_64__
  if (simd_floats() == 16) return with_avx512(work);
  if (simd_floats() == 8) return with_avx2(work);
#endif
  with_baseline(work);
}

}  // namespace qestrel::cpu
