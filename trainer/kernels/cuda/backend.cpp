#include "trainer/kernels/backend.h"

#include <ATen/Context.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/Exceptions.h>
#include <ATen/ops/_addmm_activation.h>
#include <ATen/ops/addmm.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAStream.h>
#include <fmt/format.h>

#include <cstdlib>

#include "cluster/devices.h"
#include "trainer/kernels/cuda/graphs.h"
#include "trainer/kernels/cuda/library_attention.h"
#include "trainer/kernels/cuda/run_rows.h"
#include "trainer/kernels/cuda/sentence_attention.h"
#include "trainer/kernels/dispatch.h"

namespace qestrel {
namespace {

cudaStream_t stream() { return c10::cuda::getCurrentCUDAStream(); }

// cuBLAS itself, since it can add a product of bf16 operands to an fp32 gradient in place.
// It is column-major, so it is asked for out^T = b^T a^T.
void cublas_product(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b, bool accumulate) {
  const auto type = [](const at::Tensor& x) {
    return x.scalar_type() == at::kBFloat16 ? CUDA_R_16BF : CUDA_R_32F;
  };
  const auto by_rows = [](const at::Tensor& x) { return x.stride(1) == 1 && x.stride(0) >= x.size(1); };
  const auto operation = [&](const at::Tensor& x) { return by_rows(x) ? CUBLAS_OP_N : CUBLAS_OP_T; };
  const auto leading = [&](const at::Tensor& x) { return int(x.stride(by_rows(x) ? 0 : 1)); };
  const float alpha = 1;
  const float beta = accumulate ? 1 : 0;
  TORCH_CUDABLAS_CHECK(cublasGemmEx(
      at::cuda::getCurrentCUDABlasHandle(), operation(b), operation(a), int(b.size(1)), int(a.size(0)),
      int(a.size(1)), &alpha, b.data_ptr(), type(b), leading(b), a.data_ptr(), type(a), leading(a), &beta,
      out.data_ptr(), type(out), leading(out), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

bool has_own_kernel(const Qkv& in, const AttentionLayout& layout) {
  return cuda::has_sentence_attention(in.queries.scalar_type() == at::kBFloat16,
                                      in.queries.size(1) / layout.heads);
}

class CudaBackend final : public Backend {
 public:
  void run_rows(const rows::Kernel& kernel, int64_t count) const override {
    cuda::run_rows(kernel, count, stream());
  }

  void matmul(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
              const Epilogue& epilogue) const override {
    at::Tensor result = out;
    if (!epilogue.bias.defined()) {
      cublas_product(out, a, b, epilogue.accumulate);
    } else if (epilogue.relu) {
      at::_addmm_activation_out(result, epilogue.bias, a, b);
    } else {
      at::addmm_out(result, epilogue.bias, a, b);
    }
  }

  std::pair<at::Tensor, at::Tensor> largest(const at::Tensor& matrix, int64_t count) const override {
    const auto [values, places] = matrix.topk(count, 1);
    return {values.to(at::kFloat), places};
  }

  void run_tasks(size_t count, const std::function<void(size_t)>& task) const override {
    for (size_t number = 0; number < count; ++number) task(number);
  }

  Tensors attend(const Qkv& in, const AttentionLayout& layout) const override {
    if (!has_own_kernel(in, layout)) return cuda::library_attend(in, layout);
    const at::Tensor result = in.queries.new_empty(in.queries.sizes());
    const at::Tensor log_sums = result.new_empty({result.size(0), layout.heads}, at::kFloat);
    cuda::sentence_attention(attention_problem(in, layout, result), {.log_sums = data<float>(log_sums)},
                             stream());
    return {result, log_sums};
  }

  void attend_backward(const Qkv& in, const AttentionLayout& layout, const Tensors& saved,
                       const at::Tensor& grad, const Qkv& grads) const override {
    if (!has_own_kernel(in, layout)) return cuda::library_attend_backward(in, layout, saved, grad, grads);
    const at::Tensor mean_grads = saved[1].new_empty(saved[1].sizes());
    const cuda::AttentionTrace trace = {
        {saved[0].data_ptr(), saved[0].stride(0)}, data<float>(saved[1]), data<float>(mean_grads)};
    cuda::sentence_attention(attention_problem(in, layout, grad, grads), trace, stream());
  }

  std::unique_ptr<Recorder> recorder() const override { return cuda::graph_recorder(); }

  at::Device open(const World& world) const override {
    const auto index = c10::DeviceIndex(device_of_rank(world.local_rank(), c10::cuda::device_count()));
    c10::cuda::set_device(index);
    setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", 0);  // LibTorch's deterministic mode asks for it
    at::globalContext().setDeterministicAlgorithms(true, false);
    at::globalContext().setDeterministicFillUninitializedMemory(false);
    return {at::kCUDA, index};
  }

  bool computes(at::ScalarType type) const override { return type == at::kFloat || properties().major >= 8; }
  bool has_fast_int8() const override { return false; }
  at::ScalarType fastest_type() const override {
    return computes(at::kBFloat16) ? at::kBFloat16 : at::kFloat;
  }
  std::string description() const override { return properties().name; }

  std::string location() const override {
    return fmt::format("the GPU {:04x}:{:02x}:{:02x} of {}", properties().pciDomainID, properties().pciBusID,
                       properties().pciDeviceID, host_name());
  }

  // From the card's size, not from what is free, so that a resumed run splits its batches the same way.
  int64_t activation_bytes(int64_t state_bytes) const override {
    return (int64_t(properties().totalGlobalMem) - state_bytes) / 2;
  }

  std::unique_ptr<Collectives> collectives(const World& world, std::string_view kind) const override {
    if (kind == "mpi") return world.launched() ? relayed_collectives(world, stream()) : nullptr;
    require_own_devices(world.gather(location()));
    return nccl_collectives(world, stream());
  }

 private:
  static const cudaDeviceProp& properties() { return *at::cuda::getCurrentDeviceProperties(); }
};

}  // namespace

std::string cuda_versions() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  const auto dotted = [](int version) { return fmt::format("{}.{}", version / 1000, version / 10 % 100); };
  return fmt::format("CUDA {}, NCCL {}, {}", dotted(CUDART_VERSION), nccl_version(),
                     driver == 0 ? "no driver" : "a driver for CUDA " + dotted(driver));
}

const Backend* cuda_backend() {
  static const CudaBackend backend;
  return c10::cuda::device_count() > 0 ? &backend : nullptr;
}

}  // namespace qestrel
