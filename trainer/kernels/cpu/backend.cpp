#include "trainer/kernels/backend.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <c10/core/GradMode.h>
#include <fmt/format.h>
#include <malloc.h>
#include <omp.h>

#include <climits>

#include "cluster/devices.h"
#include "trainer/kernels/cpu/attention.h"
#include "trainer/kernels/cpu/largest.h"
#include "trainer/kernels/cpu/matmul.h"
#include "trainer/kernels/cpu/products.h"
#include "trainer/kernels/cpu/run_rows.h"
#include "trainer/kernels/cpu/simd.h"
#include "trainer/kernels/dispatch.h"

namespace qestrel {
namespace {

// Each task on one thread.
void run_apart(size_t count, const std::function<void(size_t)>& task) {
  const bool with_graph = c10::GradMode::is_enabled();
  std::vector<std::exception_ptr> failures(count);
#pragma omp parallel
  {
    at::internal::lazy_init_num_threads();  // Or LibTorch would undo the next line
    omp_set_num_threads(1);
    const c10::AutoGradMode as_caller(with_graph);
#pragma omp for schedule(dynamic)
    for (size_t number = 0; number < count; ++number) {
      try {
        task(number);
      } catch (...) {
        failures[number] = std::current_exception();
      }
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

// A CPU has no launches to save. This lets all but the recording itself be tested on one.
struct Repeater final : Recorder {
  std::function<void()> record(const std::function<void()>& work) override { return work; }
};

class CpuBackend final : public Backend {
 public:
  void run_rows(const rows::Kernel& kernel, int64_t count) const override { cpu::run_rows(kernel, count); }

  // oneDNN picks its code by the processor's features. MKL, behind LibTorch's own product, goes by the maker.
  void matmul(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
              const Epilogue& epilogue) const override {
    cpu::matmul(out, a, b, epilogue);
  }

  std::pair<at::Tensor, at::Tensor> largest(const at::Tensor& matrix, int64_t count) const override {
    const at::Tensor values = matrix.new_empty({matrix.size(0), count}, at::kFloat);
    const at::Tensor places = matrix.new_empty(values.sizes(), at::kLong);
    cpu::find_largest({matrix.data_ptr(), matrix.scalar_type() == at::kBFloat16, matrix.size(0),
                       int(matrix.size(1)), int(count), data<float>(values), data<int64_t>(places)});
    return {values, places};
  }

  void run_tasks(size_t count, const std::function<void(size_t)>& task) const override {
    const size_t threads = at::get_num_threads();
    const size_t apart = threads > 1 ? count / threads * threads : 0;
    if (apart > 0) run_apart(apart, task);
    for (size_t number = apart; number < count; ++number) task(number);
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

  std::unique_ptr<Recorder> recorder() const override { return std::make_unique<Repeater>(); }

  at::Device open(const World& /*world*/) const override {
    // Otherwise malloc returns each large tensor to the system, and its successor pays a fault for every
    // page.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_TOP_PAD, 64 << 20);  // The same for the heaps of the other threads
    // The moments of a rare piece decay into denormal numbers, which are a hundred times slower.
#pragma omp parallel
    at::Context::setFlushDenormal(true);
    return at::kCPU;
  }

  bool computes(at::ScalarType type) const override {
    return type != at::kBFloat16 || cpu::can_emulate_bf16();
  }
  bool has_fast_int8() const override { return cpu::has_native_int8(); }
  at::ScalarType fastest_type() const override { return cpu::has_native_bf16() ? at::kBFloat16 : at::kFloat; }

  std::string description() const override {
    return fmt::format("{} CPU thread{}", at::get_num_threads(), at::get_num_threads() == 1 ? "" : "s");
  }

  std::string location() const override { return host_name(); }
  // More would fit on most machines, but a larger pass is no faster.
  int64_t activation_bytes(int64_t /*state_bytes*/) const override { return int64_t(2) << 30; }

  std::unique_ptr<Collectives> collectives(const World& world, std::string_view /*kind*/) const override {
    return world.launched() ? world.collectives() : nullptr;
  }
};

}  // namespace

int cpu::simd_floats() {
  static const std::string capability = at::get_cpu_capability();
  static const int narrow = capability == "AVX2" ? 8 : 4;
  static const int floats = capability == "AVX512" ? 16 : narrow;
  return floats;
}

std::string cpu_versions() {
  return fmt::format("oneDNN {} on {}", cpu::onednn_version(), at::get_cpu_capability());
}

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace qestrel
