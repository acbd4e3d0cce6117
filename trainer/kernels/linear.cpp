#include "trainer/kernels/linear.h"

#include "trainer/kernels/differentiable.h"
#include "trainer/kernels/dispatch.h"

namespace qestrel {
namespace {

at::Tensor relu_backward(const at::Tensor& output, const at::Tensor& grad) {
  at::Tensor input_grad = grad.new_empty(grad.sizes());
  run_rows(grad, grad.size(0), [&]<class T>(T) {
    return rows::ReluBackward<T>{data<T>(output), data<T>(grad), data<T>(input_grad), int(grad.size(1))};
  });
  return input_grad;
}

at::Tensor gelu(const at::Tensor& x) {
  return differentiable({x}, {}, [&]() -> Forward {
    const int dim = int(x.size(1));
    const at::Tensor y = x.new_empty(x.sizes());
    run_rows(x, x.size(0), [&]<class T>(T) { return rows::Gelu<T>{data<T>(x), data<T>(y), dim}; });
    return {{y}, [x, dim](const Tensors& grads) -> Tensors {
              const at::Tensor dx = x.new_empty(x.sizes());
              run_rows(x, x.size(0), [&]<class T>(T) {
                return rows::GeluBackward<T>{data<T>(x), data<T>(grads[0]), data<T>(dx), dim};
              });
              return {dx};
            }};
  })[0];
}

// `bias` may be null.
at::Tensor affine(const at::Tensor& x, Parameter& weight, Parameter* bias, Activation activation) {
  return differentiable(
      {x}, bias != nullptr ? std::vector{&weight, bias} : std::vector{&weight}, [&]() -> Forward {
        const bool relu = activation == Activation::kRelu;
        const at::Tensor y = x.new_empty({x.size(0), weight.compute.size(0)});
        const Projection project(weight);
        project(y, x,
                {.bias = bias != nullptr ? bias->compute : at::Tensor(),
                 .relu = relu,
                 .gelu = activation == Activation::kGelu});
        return {{y},
                [x, rectified = relu ? y : at::Tensor(), &weight, bias](const Tensors& grads) -> Tensors {
                  const at::Tensor dy = rectified.defined() ? relu_backward(rectified, grads[0]) : grads[0];
                  if (weight.trained()) {
                    if (bias != nullptr) add_column_sums(bias->grad, dy);
                    matmul(weight, weight.grad, dy.t(), x, {.accumulate = true});
                  }
                  if (!x.requires_grad()) return {at::Tensor()};
                  const at::Tensor dx = x.new_empty(x.sizes());
                  matmul(weight, dx, dy, weight.compute);
                  return {dx};
                }};
      })[0];
}

}  // namespace

at::Tensor linear(const at::Tensor& x, Parameter& weight, Parameter& bias, Activation activation) {
  if (activation == Activation::kGelu && !weight.fixed)
    return gelu(affine(x, weight, &bias, Activation::kNone));
  return affine(x, weight, &bias, activation);
}

at::Tensor linear(const at::Tensor& x, Parameter& weight) {
  return affine(x, weight, nullptr, Activation::kNone);
}

}  // namespace qestrel
