#pragma once

#include "trainer/kernels/backend.h"

namespace qestrel {

// qkv: [tokens, 3 * dim]. Returns [tokens, dim].
at::Tensor self_attention(const at::Tensor& qkv, const AttentionLayout& layout);

// queries: [tokens, dim]; keys_values: [other tokens, 2 * dim]. Returns [tokens, dim].
at::Tensor cross_attention(const at::Tensor& queries, const at::Tensor& keys_values,
                           const AttentionLayout& layout);

// For decoding, without a gradient. Each row's query attends to its rows of the cache.
// qkv: [hypotheses, 3 * dim]; cache: [rows, 2 * dim]; seen: [hypotheses, steps], int32
at::Tensor cached_attention(const at::Tensor& qkv, const at::Tensor& cache, const at::Tensor& seen,
                            int64_t heads);

}  // namespace qestrel
