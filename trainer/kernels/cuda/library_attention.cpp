#include "trainer/kernels/cuda/library_attention.h"

#include <ATen/ops/_efficient_attention_backward.h>
#include <ATen/ops/_efficient_attention_forward.h>
#include <ATen/ops/_flash_attention_backward.h>
#include <ATen/ops/_flash_attention_forward.h>

#include "support/error.h"

namespace qestrel::cuda {
namespace {

// bf16 is only ever chosen on Ampere or newer, which flash attention needs.
bool takes_flash(const at::Tensor& x) { return x.scalar_type() == at::kBFloat16; }

// [tokens, dim] as [tokens, heads, head_dim]; the memory-efficient kernel wants a batch of one around that.
at::Tensor by_head(const at::Tensor& x, const AttentionLayout& layout) {
  const at::Tensor heads = x.unflatten(1, {layout.heads, -1});
  return takes_flash(x) ? heads : heads.unsqueeze(0);
}

int64_t mask_type(const AttentionLayout& layout) {
  return layout.causal ? 1 : 0;
}  // 1: causal from the top left

}  // namespace

Tensors library_attend(const Qkv& in, const AttentionLayout& layout) {
  const auto q = by_head(in.queries, layout);
  const auto k = by_head(in.keys, layout);
  const auto v = by_head(in.values, layout);
  if (q.size(-1) % 8 != 0) {
    throw InputError("on a GPU, --dim over --heads must be a multiple of 8, and here it is {}", q.size(-1));
  }
  const auto& [queries, keys, heads, causal] = layout;
  if (takes_flash(q)) {
    const auto [result, log_sums, seed, offset, mask] = at::_flash_attention_forward(
        q, k, v, queries.offsets, keys.offsets, queries.longest, keys.longest, 0, causal, false);
    return {result.reshape(in.queries.sizes()), log_sums, seed, offset};
  }
  const auto [result, log_sums, seed, offset, longest_queries, longest_keys] =
      at::_efficient_attention_forward(q, k, v, {}, queries.offsets, keys.offsets, queries.longest,
                                       keys.longest, 0, mask_type(layout), true);
  return {result.reshape(in.queries.sizes()), log_sums, seed, offset};
}

void library_attend_backward(const Qkv& in, const AttentionLayout& layout, const Tensors& saved,
                             const at::Tensor& grad, const Qkv& grads) {
  const auto q = by_head(in.queries, layout);
  const auto k = by_head(in.keys, layout);
  const auto v = by_head(in.values, layout);
  const auto result = by_head(saved[0], layout);
  const auto keep = [&](const auto& computed) {
    by_head(grads.queries, layout).copy_(std::get<0>(computed));
    by_head(grads.keys, layout).copy_(std::get<1>(computed));
    by_head(grads.values, layout).copy_(std::get<2>(computed));
  };
  const auto& [queries, keys, heads, causal] = layout;
  if (takes_flash(q)) {
    keep(at::_flash_attention_backward(by_head(grad, layout), q, k, v, result, saved[1], queries.offsets,
                                       keys.offsets, queries.longest, keys.longest, 0, causal, saved[2],
                                       saved[3]));
  } else {
    keep(at::_efficient_attention_backward(by_head(grad, layout), q, k, v, {}, result, queries.offsets,
                                           keys.offsets, queries.longest, keys.longest, saved[1], 0, saved[2],
                                           saved[3], mask_type(layout), false));
  }
}

}  // namespace qestrel::cuda
