#pragma once

#include "trainer/kernels/backend.h"

namespace qestrel::cuda {

// LibTorch's variable-length attention: flash attention for bf16, and the memory-efficient kernel for fp32.
// The arguments are those of Backend::attend and Backend::attend_backward.
Tensors library_attend(const Qkv& in, const AttentionLayout& layout);
void library_attend_backward(const Qkv& in, const AttentionLayout& layout, const Tensors& saved,
                             const at::Tensor& grad, const Qkv& grads);

}  // namespace qestrel::cuda
