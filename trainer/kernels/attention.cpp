#include "trainer/kernels/attention.h"

#include <ATen/ops/arange.h>

#include "trainer/kernels/differentiable.h"
#include "trainer/kernels/dispatch.h"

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

at::Tensor cached_attention(const at::Tensor& qkv, const at::Tensor& cache, const at::Tensor& seen,
                            int64_t heads) {
  constexpr int64_t kUnit = rows::CachedAttention<float>::kUnit;
  const int64_t count = qkv.size(0) * heads;
  const int64_t steps = seen.size(1);
  const int64_t dim = qkv.size(1) / 3;
  if (qkv.is_cuda() && dim / heads % 4 != 0) {  // No width for a row kernel there
    const at::Tensor offsets = at::arange(qkv.size(0) + 1, seen.options());
    return cross_attention(qkv.slice(1, 0, dim).contiguous(), cache.index_select(0, seen.flatten()),
                           {{offsets, 1}, {offsets.mul(steps), steps}, heads});
  }
  at::Tensor result = qkv.new_empty({qkv.size(0), dim});
  const at::Tensor weights = qkv.new_zeros({count, (steps + kUnit - 1) / kUnit * kUnit}, at::kFloat);
  const at::Tensor sums = weights.new_empty(result.sizes());
  run_rows(qkv, count, [&]<class T>(T) {
    return rows::CachedAttention<T>{data<T>(qkv),         data<T>(cache),    data<int32_t>(seen),
                                    data<float>(weights), data<float>(sums), data<T>(result),
                                    int(steps),           int(heads),        int(dim / heads)};
  });
  return result;
}

}  // namespace qestrel
