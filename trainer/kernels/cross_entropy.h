#pragma once

#include "trainer/kernels/differentiable.h"

namespace qestrel {

// The cross-entropy of softmax(states output^T) against `gold`, whose negative entries have no weight.
// Only a few rows' logits exist at a time. So, given a `scale`, the gradients are made at once as well:
// the output matrix's is added to its `grad`, and the states' is returned for the backward pass.
// states: [tokens, dim]; output: [classes, dim]; gold: [tokens], int32
Loss cross_entropy(const at::Tensor& states, Parameter& output, const at::Tensor& gold,
                   const at::Tensor& scale);

// The logarithm of each row's sum of exponentials, in fp32. logits: [rows, classes]
at::Tensor log_sums(const at::Tensor& logits);

}  // namespace qestrel
