#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <vector>

#include "cluster/collectives.h"
#include "trainer/kernels/rows/kernel.h"

namespace qestrel {

using Tensors = std::vector<at::Tensor>;

// What happens to a matrix product before it is stored.
struct Epilogue {
  at::Tensor bias;  // [columns], in the operands' type
  bool relu = false;
  bool gelu = false;  // Only for a fixed matrix, since the backward pass needs what went in
  bool accumulate = false;
};

// Where the sentences of a packed [tokens, dim] tensor begin and end.
struct Sentences {
  at::Tensor offsets;  // [sentences + 1], int32
  int64_t longest = 0;
};

// Each sentence of the queries attends to the same sentence of the keys.
struct AttentionLayout {
  Sentences queries;
  Sentences keys;
  int64_t heads = 0;
  bool causal = false;
};

// Each is [tokens, dim], and may be some of the columns of a wider tensor.
struct Qkv {
  at::Tensor queries;
  at::Tensor keys;
  at::Tensor values;
};

class Recorder {
 public:
  virtual ~Recorder() = default;

  // Returns a function that does the device's part of `work`, on the same tensors. It does nothing itself.
  virtual std::function<void()> record(const std::function<void()>& work) = 0;
};

// All that differs between the CPU and a GPU.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual void run_rows(const rows::Kernel& kernel, int64_t count) const = 0;

  // out = a b. Either operand may be a transposed view. `out` has their type, or is fp32.
  virtual void matmul(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
                      const Epilogue& epilogue) const = 0;

  // The `count` largest elements of each row in falling order: their values in fp32, and their places.
  virtual std::pair<at::Tensor, at::Tensor> largest(const at::Tensor& matrix, int64_t count) const = 0;

  // Calls `task` with each number below `count`. Where every CPU thread can have a task of its own, they run
  // at the same time: sharing each small operation between threads leaves them waiting a third of the time.
  virtual void run_tasks(size_t count, const std::function<void(size_t)>& task) const = 0;

  // Returns the result, and after it whatever attend_backward needs.
  virtual Tensors attend(const Qkv& in, const AttentionLayout& layout) const = 0;
  virtual void attend_backward(const Qkv& in, const AttentionLayout& layout, const Tensors& saved,
                               const at::Tensor& grad, const Qkv& grads) const = 0;

  virtual std::unique_ptr<Recorder> recorder() const = 0;

  // Makes this rank's device the current one, and sets it up to give the same results every time.
  virtual at::Device open(const World& world) const = 0;
  virtual bool computes(at::ScalarType type) const = 0;
  virtual bool has_fast_int8() const = 0;
  virtual at::ScalarType fastest_type() const = 0;
  virtual std::string description() const = 0;
  virtual std::string location() const = 0;  // The host, and which of its GPUs

  // The memory that one forward pass may fill, beside `state_bytes` of weights and optimiser state.
  virtual int64_t activation_bytes(int64_t state_bytes) const = 0;

  // `kind` as in ComputeOptions. Null if that takes MPI and no launcher started this process.
  virtual std::unique_ptr<Collectives> collectives(const World& world, std::string_view kind) const = 0;
};

const Backend& cpu_backend();
const Backend* cuda_backend();  // Null without a GPU, or in a build without CUDA

// Of the libraries that only that back end uses.
std::string cpu_versions();
std::string cuda_versions();

inline const Backend& backend_for(at::Device device) {
  return device.is_cuda() ? *cuda_backend() : cpu_backend();
}

}  // namespace qestrel
