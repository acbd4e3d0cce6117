#pragma once

#include <cstdint>

namespace qestrel {

// Packed attention as plain pointers, for the kernels that are compiled without LibTorch.
struct AttentionProblem {
  struct Matrix {
    void* data = nullptr;  // [tokens, heads * head_dim]
    int64_t stride = 0;
  };

  Matrix queries, keys, values;
  Matrix result;                            // In the backward pass, the result's gradient
  Matrix query_grad, key_grad, value_grad;  // Null in the forward pass
  const int32_t* query_offsets = nullptr;
  const int32_t* key_offsets = nullptr;
  int sentences = 0;
  int query_tokens = 0;
  int key_tokens = 0;
  int longest_keys = 0;
  int heads = 0;
  int head_dim = 0;
  bool causal = false;
  bool bf16 = false;
};

}  // namespace qestrel
