#include "trainer/kernels/cuda/library_attention.h"

#include <ATen/ops/_efficient_attention_backward.h>
#include <ATen/ops/_efficient_attention_forward.h>
#include <ATen/ops/_flash_attention_backward.h>
#include <ATen/ops/_flash_attention_forward.h>
#include <ATen/ops/constant_pad_nd.h>

#include <cmath>

namespace qestrel::cuda {
namespace {

// Between [tokens, dim] and the shapes that LibTorch's kernels take.
struct Heads {
  Heads(const Qkv& in, const AttentionLayout& layout)
      : count(layout.heads),
        dim(in.queries.size(1) / count),
        scale(1 / std::sqrt(double(dim))),
        // bf16 is only ever chosen on Ampere or newer, which flash attention needs.
        flash(in.queries.scalar_type() == at::kBFloat16 && dim <= 128) {}

  // [tokens, heads, a multiple of 8]; the memory-efficient kernel wants a batch of one around that.
  at::Tensor split(const at::Tensor& x) const {
    at::Tensor heads = x.unflatten(1, {count, dim});
    if (dim % 8 != 0) heads = at::constant_pad_nd(heads, {0, 8 - dim % 8});
    return flash ? heads : heads.unsqueeze(0);
  }

  at::Tensor join(const at::Tensor& heads) const {
    return heads.narrow(-1, 0, dim).reshape({-1, count * dim});
  }

  int64_t count;
  int64_t dim;
  double scale;
  bool flash;
};

// 1 is causal from the top left.
int64_t mask_type(const AttentionLayout& layout) { return layout.causal ? 1 : 0; }

}  // namespace

Tensors library_attend(const Qkv& in, const AttentionLayout& layout) {
  const Heads heads(in, layout);
  const auto q = heads.split(in.queries);
  const auto k = heads.split(in.keys);
  const auto v = heads.split(in.values);
  const auto kept =
      [&](const auto& computed) -> Tensors {  // The result, the log sums and dropout's unused state
    return {heads.join(std::get<0>(computed)).contiguous(), std::get<1>(computed), std::get<2>(computed),
            std::get<3>(computed)};
  };
  const Sentences& queries = layout.queries;
  const Sentences& keys = layout.keys;
  if (heads.flash) {
    return kept(at::_flash_attention_forward(q, k, v, queries.offsets, keys.offsets, queries.longest,
                                             keys.longest, 0, layout.causal, false, heads.scale));
  }
  return kept(at::_efficient_attention_forward(q, k, v, {}, queries.offsets, keys.offsets, queries.longest,
                                               keys.longest, 0, mask_type(layout), true, heads.scale));
}

void library_attend_backward(const Qkv& in, const AttentionLayout& layout, const Tensors& saved,
                             const at::Tensor& grad, const Qkv& grads) {
  const Heads heads(in, layout);
  const auto q = heads.split(in.queries);
  const auto k = heads.split(in.keys);
  const auto v = heads.split(in.values);
  const auto result = heads.split(saved[0]);
  const auto keep = [&](const auto& computed) {
    grads.queries.copy_(heads.join(std::get<0>(computed)));
    grads.keys.copy_(heads.join(std::get<1>(computed)));
    grads.values.copy_(heads.join(std::get<2>(computed)));
  };
  const Sentences& queries = layout.queries;
  const Sentences& keys = layout.keys;
  if (heads.flash) {
    keep(at::_flash_attention_backward(heads.split(grad), q, k, v, result, saved[1], queries.offsets,
                                       keys.offsets, queries.longest, keys.longest, 0, layout.causal,
                                       saved[2], saved[3], heads.scale));
  } else {
    keep(at::_efficient_attention_backward(heads.split(grad), q, k, v, {}, result, queries.offsets,
                                           keys.offsets, queries.longest, keys.longest, saved[1], 0, saved[2],
                                           saved[3], mask_type(layout), false, heads.scale));
  }
}

}  // namespace qestrel::cuda
