#include "cluster/cuda_check.h"
#include "trainer/kernels/cuda/lanes.cuh"
#include "trainer/kernels/cuda/run_rows.h"

namespace qestrel::cuda {
namespace {

// The threads that share a row: a warp, but a block where a row is a vocabulary or a band of rows.
template <class Kernel>
constexpr int kRowThreads = kWarp;
template <class T>
constexpr int kRowThreads<rows::SoftmaxLoss<T>> = 512;
template <class T>
constexpr int kRowThreads<rows::ColumnSums<T>> = 512;

template <class Kernel>
constexpr int kBlockThreads = kRowThreads<Kernel> == kWarp ? 128 : kRowThreads<Kernel>;

template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads<Kernel>) each_row(const Kernel kernel, int64_t count) {
  const int64_t row = (int64_t(blockIdx.x) * kBlockThreads<Kernel> + threadIdx.x) / kRowThreads<Kernel>;
  if (row < count) kernel(Lanes<kRowThreads<Kernel>>{}, row);
}

template <class Kernel>
void run(const Kernel& kernel, int64_t count, cudaStream_t stream) {
  constexpr int kRowsPerBlock = kBlockThreads<Kernel> / kRowThreads<Kernel>;
  each_row<<<(count + kRowsPerBlock - 1) / kRowsPerBlock, kBlockThreads<Kernel>, 0, stream>>>(kernel, count);
  check_cuda(cudaGetLastError());
}

}  // namespace

void run_rows(const rows::Kernel& kernel, int64_t count, CUstream_st* stream) {
  std::visit([&](const auto& chosen) { run(chosen, count, stream); }, kernel);
}

}  // namespace qestrel::cuda
