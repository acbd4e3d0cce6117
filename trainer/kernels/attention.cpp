#include "trainer/kernels/attention.h"

#include "trainer/kernels/differentiable.h"

namespace qestrel {
namespace {

// The queries are the first columns of the first tensor; the keys and values are the last of the last.
Qkv columns_of(const Tensors& projections, int64_t dim) {
  const at::Tensor& last = projections.back();
  return {projections.front().narrow(1, 0, dim), last.narrow(1, -2 * dim, dim), last.narrow(1, -dim, dim)};
}

at::Tensor attention(const Tensors& projections, int64_t dim, const AttentionLayout& layout) {
  const Backend& backend = backend_for(projections[0].device());
  return differentiable(projections, {}, [&]() -> Forward {
    const Qkv in = columns_of(projections, dim);
    const Tensors saved = backend.attend(in, layout);
    return {{saved[0]}, [=, &backend](const Tensors& grads) {
              Tensors projection_grads;
              for (const at::Tensor& x : projections) projection_grads.push_back(x.new_empty(x.sizes()));
              backend.attend_backward(in, layout, saved, grads[0], columns_of(projection_grads, dim));
              return projection_grads;
            }};
  })[0];
}

}  // namespace

at::Tensor self_attention(const at::Tensor& qkv, const AttentionLayout& layout) {
  return attention({qkv}, qkv.size(1) / 3, layout);
}

at::Tensor cross_attention(const at::Tensor& queries, const at::Tensor& keys_values,
                           const AttentionLayout& layout) {
  return attention({queries, keys_values}, queries.size(1), layout);
}

}  // namespace qestrel
