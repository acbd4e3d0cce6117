#pragma once

#include <functional>

#include "trainer/kernels/compute.h"
#include "trainer/kernels/differentiable.h"

namespace qestrel {

// On the CPU in double precision, as a new leaf that requires a gradient.
at::Tensor exact(const at::Tensor& x);

// The norm of the difference over that of `expected`. It is infinite for NaN or for another shape.
double relative_error(const at::Tensor& actual, const at::Tensor& expected);

// Makes random inputs on one device, and keeps the worst error of the results against their references.
class Trial {
 public:
  explicit Trial(const Compute& compute);

  const Compute& compute() const { return compute_; }
  double worst_error() const { return worst_error_; }
  int64_t comparisons() const { return comparisons_; }
  double tolerance() const {
    if (compute_.multiplies_in_int16()) return 3e-3;
    return compute_.type == at::kBFloat16 ? 1e-2 : 1e-5;
  }

  at::Tensor random(at::IntArrayRef shape) const;  // Normal values in the compute type
  Parameter parameter(at::IntArrayRef shape, double deviation = 1) const;

  void compare(const at::Tensor& actual, const at::Tensor& expected);

  // Compares the outputs, and the gradients of every input and parameter.
  // The reference gets the inputs and then the parameters, as from exact().
  using Function = std::function<Tensors(const Tensors&)>;
  void compare(const Tensors& inputs, const std::vector<Parameter*>& parameters, const Function& operation,
               const Function& reference);

 private:
  Compute compute_;
  double worst_error_ = 0;
  int64_t comparisons_ = 0;
};

}  // namespace qestrel
