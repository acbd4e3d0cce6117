#include "trainer/kernels/cpu/largest.h"

#include <algorithm>
#include <vector>

#include "trainer/kernels/cpu/lanes.h"
#include "trainer/kernels/cpu/simd.h"

namespace qestrel::cpu {
namespace {

// Few elements can be among the largest. The row is cut into blocks, and only those are searched whose own
// largest element is among the blocks' largest.
template <class T>
void of_row(const LargestProblem& p, int64_t row, std::vector<float>& tops) {
  constexpr int kBlock = 64;
  const T* x = static_cast<const T*>(p.matrix) + row * p.columns;
  float* values = p.values + row * p.count;
  int64_t* places = p.places + row * p.count;
  const auto clear = [&] {
    std::fill_n(values, p.count, -INFINITY);
    std::fill_n(places, p.count, 0);
  };
  const auto offer = [&](float value, int place) {
    if (!(value > values[p.count - 1])) return;
    int i = p.count - 1;
    for (; i > 0 && value > values[i - 1]; --i) {
      values[i] = values[i - 1];
      places[i] = places[i - 1];
    }
    values[i] = value;
    places[i] = place;
  };
  clear();
  tops.resize((p.columns + kBlock - 1) / kBlock);
  for (int first = 0; first < p.columns; first += kBlock) {
    tops[first / kBlock] = Lanes::max(std::min(kBlock, p.columns - first), rows::Same(), x + first);
    offer(tops[first / kBlock], 0);
  }
  const float least = values[p.count - 1];
  clear();
  for (int first = 0; first < p.columns; first += kBlock) {
    if (tops[first / kBlock] < least) continue;
    for (int i = first; i < std::min(first + kBlock, p.columns); ++i) {
      if (rows::load(x[i]) >= least) offer(rows::load(x[i]), i);
    }
  }
}

}  // namespace

void find_largest(const LargestProblem& problem) {
#pragma omp parallel
  {
    std::vector<float> tops;
#pragma omp for
    for (int64_t row = 0; row < problem.rows; ++row) {
      with_simd([&](auto /*width*/) {
        if (problem.bf16) return of_row<rows::Bf16>(problem, row, tops);
        of_row<float>(problem, row, tops);
      });
    }
  }
}

}  // namespace qestrel::cpu
