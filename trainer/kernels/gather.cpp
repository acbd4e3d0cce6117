#include "trainer/kernels/gather.h"

#include "trainer/kernels/differentiable.h"

namespace qestrel {

at::Tensor lookup(Parameter& table, const at::Tensor& ids) {
  return differentiable({}, {&table}, [&]() -> Forward {
    const at::Tensor& stored = table.fixed ? table.value : table.compute;
    return {{stored.index_select(0, ids).to(table.compute.scalar_type())},
            [&table, ids](const Tensors& grads) -> Tensors {
              table.grad.index_add_(0, ids, grads[0].to(at::kFloat));
              return {};
            }};
  })[0];
}

at::Tensor whole(Parameter& parameter) {
  return differentiable({}, {&parameter}, [&]() -> Forward {
    return {{parameter.value}, [&parameter](const Tensors& grads) -> Tensors {
              parameter.grad.add_(grads[0]);
              return {};
            }};
  })[0];
}

at::Tensor permute_rows(const at::Tensor& x, const Permutation& permutation) {
  return differentiable({x}, {}, [&]() -> Forward {
    return {{x.index_select(0, permutation.order)}, [permutation](const Tensors& grads) -> Tensors {
              return {grads[0].index_select(0, permutation.inverse)};
            }};
  })[0];
}

}  // namespace qestrel
