#include "trainer/kernels/add_norm.h"

#include "trainer/kernels/differentiable.h"
#include "trainer/kernels/dispatch.h"

namespace qestrel {
namespace {

rows::DropoutMask mask_of(const Dropout& dropout) {
  if (dropout.step.dropout == 0) return {};
  return {data<rows::StepScalars>(dropout.step.scalars), data<int32_t>(dropout.token_keys), dropout.site,
          dropout.step.dropout};
}

at::Tensor masked(const at::Tensor& x, const Dropout& dropout) {
  at::Tensor y = x.new_empty(x.sizes());
  run_rows(x, x.size(0), [&]<class T>(T) {
    return rows::DropOut<T>{data<T>(x), data<T>(y), mask_of(dropout), int(x.size(1))};
  });
  return y;
}

}  // namespace

at::Tensor drop_out(const at::Tensor& x, const Dropout& dropout) {
  if (dropout.step.dropout == 0) return x;
  return differentiable({x}, {}, [&]() -> Forward {
    return {{masked(x, dropout)},
            [dropout](const Tensors& grads) -> Tensors { return {masked(grads[0], dropout)}; }};
  })[0];
}

Stream add_norm(const at::Tensor& residual, const at::Tensor& branch, Parameter& gain, Parameter& bias,
                const Dropout& dropout, float epsilon) {
  const bool has_residual = residual.defined();
  const Tensors inputs = has_residual ? Tensors{branch, residual} : Tensors{branch};
  const Tensors outputs = differentiable(inputs, {&gain, &bias}, [&]() -> Forward {
    const int64_t tokens = branch.size(0);
    const int dim = int(branch.size(1));
    const at::Tensor sum = gain.value.new_empty({tokens, dim});
    const at::Tensor normed = branch.new_empty({tokens, dim});
    const at::Tensor moments = sum.new_empty({tokens, 2});
    run_rows(branch, tokens, [&]<class T>(T) {
      return rows::AddNorm<T>{data<float>(residual),
                              data<T>(branch),
                              data<float>(gain.value),
                              data<float>(bias.value),
                              data<float>(sum),
                              data<T>(normed),
                              data<float>(moments),
                              mask_of(dropout),
                              dim,
                              epsilon};
    });
    return {{sum, normed}, [=, &gain, &bias](const Tensors& grads) {
              const at::Tensor& normed_grad = grads[1];
              const at::Tensor residual_grad = sum.new_empty({tokens, dim});
              const at::Tensor branch_grad = normed_grad.new_empty({tokens, dim});
              run_rows(normed_grad, tokens, [&]<class T>(T) {
                return rows::AddNormBackward<T>{
                    data<float>(grads[0]),   data<T>(normed_grad), data<float>(sum),
                    data<float>(gain.value), data<float>(moments), data<float>(residual_grad),
                    data<T>(branch_grad),    mask_of(dropout),     dim};
              });
              if (gain.trained()) {
                add_column_sums(bias.grad, normed_grad);
                add_column_sums(gain.grad, normed_grad, sum, moments);
              }
              return has_residual ? Tensors{branch_grad, residual_grad} : Tensors{branch_grad};
            }};
  });
  return {outputs[0], outputs[1]};
}

}  // namespace qestrel
