#include "trainer/kernels/backend.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <fmt/format.h>
#include <malloc.h>

#include <climits>

#include "cluster/devices.h"
#include "trainer/kernels/cpu/attention.h"
#include "trainer/kernels/cpu/matmul.h"
#include "trainer/kernels/cpu/run_rows.h"
#include "trainer/kernels/cpu/simd.h"
#include "trainer/kernels/launch.h"

namespace qestrel {
namespace {

class CpuBackend final : public Backend {
 public:
  void run_rows(const rows::Kernel& kernel, int64_t count) const override { cpu::run_rows(kernel, count); }

  // oneDNN picks its code by the processor's features. MKL, behind LibTorch's own product, goes by the maker.
  void matmul(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
              const Epilogue& epilogue) const override {
    const cpu::Product product = {.m = a.size(0),
                                  .n = b.size(1),
                                  .k = a.size(1),
                                  .a_row_stride = a.stride(0),
                                  .a_column_stride = a.stride(1),
                                  .b_row_stride = b.stride(0),
                                  .b_column_stride = b.stride(1),
                                  .out_row_stride = out.stride(0),
                                  .bf16_operands = a.scalar_type() == at::kBFloat16,
                                  .bf16_out = out.scalar_type() == at::kBFloat16,
                                  .bias = epilogue.bias.defined(),
                                  .relu = epilogue.relu,
                                  .accumulate = epilogue.accumulate};
    cpu::multiply(product, out.data_ptr(), a.data_ptr(), b.data_ptr(), data<char>(epilogue.bias));
  }

  Tensors attend(const Qkv& in, const AttentionLayout& layout) const override {
    const at::Tensor result = in.queries.new_empty(in.queries.sizes());
    cpu::attend(attention_problem(in, layout, result));
    return {result};
  }

  void attend_backward(const Qkv& in, const AttentionLayout& layout, const Tensors& /*saved*/,
                       const at::Tensor& grad, const Qkv& grads) const override {
    cpu::attend(attention_problem(in, layout, grad, grads));
  }

  at::Device open(const World& /*world*/) const override {
    // Otherwise malloc returns each large tensor to the system, and its successor pays a fault for every
    // page.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    // The moments of a rare piece decay into denormal numbers, which are a hundred times slower.
#pragma omp parallel
    at::Context::setFlushDenormal(true);
    return at::kCPU;
  }

  bool computes(at::ScalarType type) const override { return type == at::kFloat || cpu::can_emulate_bf16(); }
  at::ScalarType fastest_type() const override { return cpu::has_native_bf16() ? at::kBFloat16 : at::kFloat; }

  std::string description() const override {
    return fmt::format("{} CPU thread{}", at::get_num_threads(), at::get_num_threads() == 1 ? "" : "s");
  }

  std::string location() const override { return host_name(); }
  std::string versions() const override {
    return fmt::format("oneDNN {} on {}", cpu::onednn_version(), at::get_cpu_capability());
  }

  // More would fit on most machines, but a larger pass is no faster.
  int64_t activation_bytes(int64_t /*state_bytes*/) const override { return int64_t(2) << 30; }

  std::unique_ptr<Collectives> collectives(const World& world, std::string_view /*kind*/) const override {
    return world.launched() ? mpi_collectives() : nullptr;
  }
};

}  // namespace

int cpu::simd_floats() {
  static const std::string capability = at::get_cpu_capability();
  static const int narrow = capability == "AVX2" ? 8 : 4;
  static const int floats = capability == "AVX512" ? 16 : narrow;
  return floats;
}

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace qestrel
