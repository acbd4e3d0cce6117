#pragma once

// What the operations use to call a back end.

#include "trainer/kernels/attention_problem.h"
#include "trainer/kernels/backend.h"
#include "trainer/kernels/parameter.h"

namespace qestrel {

// The tensor's elements from `row` on, or null if it is undefined.
template <class T>
T* data(const at::Tensor& tensor, int64_t row = 0) {
  if (!tensor.defined()) return nullptr;
  return static_cast<T*>(tensor.data_ptr()) + (row == 0 ? 0 : row * tensor.stride(0));
}

// Runs the kernel that `make` returns for the element type of `like`, on that tensor's device.
template <class Make>
void run_rows(const at::Tensor& like, int64_t count, const Make& make) {
  const rows::Kernel kernel =
      like.scalar_type() == at::kBFloat16 ? rows::Kernel(make(rows::Bf16{})) : make(0.F);
  backend_for(like.device()).run_rows(kernel, count);
}

// A product in its operands' own type.
inline void matmul(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
                   const Epilogue& epilogue = {}) {
  backend_for(out.device()).matmul(out, a, b, epilogue);
}

// A large product of the layer that has this weight, forward or backward.
void matmul(const Parameter& weight, const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
            const Epilogue& epilogue = {});

// The forward pass's product with a weight matrix: out = x weight^T.
class Projection {
 public:
  // One that serves `many` small products transposes the matrix once, and not in each of them.
  explicit Projection(const Parameter& weight, bool many = false);

  void operator()(const at::Tensor& out, const at::Tensor& x, const Epilogue& epilogue = {}) const;

 private:
  const Parameter& weight_;
  bool many_;
  at::Tensor transposed_;
};

// sums += the column sums of `values`, each first multiplied by the normalised `inputs` if those are given.
void add_column_sums(const at::Tensor& sums, const at::Tensor& values, const at::Tensor& inputs = {},
                     const at::Tensor& moments = {});

// `result` and `grads` as in AttentionProblem.
AttentionProblem attention_problem(const Qkv& in, const AttentionLayout& layout, const at::Tensor& result,
                                   const Qkv& grads = {});

}  // namespace qestrel
