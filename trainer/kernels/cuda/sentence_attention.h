#pragma once

#include "trainer/kernels/attention_problem.h"

struct CUstream_st;

namespace qestrel::cuda {

// What the forward pass leaves for the backward pass, and that pass's own work space.
struct AttentionTrace {
  AttentionProblem::Matrix result;
  float* log_sums = nullptr;    // [query tokens, heads]: of the softmax's denominators
  float* mean_grads = nullptr;  // [query tokens, heads]: each query's mean gradient of its weights
};

constexpr bool has_sentence_attention(bool bf16, int64_t head_dim) {
  return bf16 && (head_dim == 32 || head_dim == 64);
}

// The forward pass, or the backward pass if the problem has gradients to fill.
void sentence_attention(const AttentionProblem& problem, const AttentionTrace& trace, CUstream_st* stream);

}  // namespace qestrel::cuda
