#pragma once

#include "trainer/kernels/backend.h"

namespace qestrel {

// qkv: [tokens, 3 * dim]. Returns [tokens, dim].
at::Tensor self_attention(const at::Tensor& qkv, const AttentionLayout& layout);

// queries: [tokens, dim]; keys_values: [other tokens, 2 * dim]. Returns [tokens, dim].
at::Tensor cross_attention(const at::Tensor& queries, const at::Tensor& keys_values,
                           const AttentionLayout& layout);

}  // namespace qestrel
