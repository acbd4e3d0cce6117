#pragma once

#include <functional>
#include <vector>

#include "trainer/kernels/backend.h"
#include "trainer/kernels/parameter.h"

namespace qestrel {

// The result of an operation's forward pass.
struct Forward {
  Tensors outputs;
  // Takes the outputs' gradients (contiguous, or undefined for an unused output), adds to the
  // parameters' gradients, and returns the inputs'.
  std::function<Tensors(const Tensors&)> backward;
};

// Runs `forward` as one node of LibTorch's autograd graph.
Tensors differentiable(const Tensors& inputs, const std::vector<Parameter*>& parameters,
                       const std::function<Forward()>& forward);

// Returns the results of computations that share no parameter and no input with a gradient.
// Their forward passes are tasks of the device's back end, and so are their backward passes.
Tensors in_branches(at::Device device, const std::vector<std::function<at::Tensor()>>& branches);

// One term of a model's loss.
struct Loss {
  at::Tensor sum;       // Over the batch, not yet divided; fp32, without a graph
  at::Tensor root;      // Where the backward pass starts,
  at::Tensor gradient;  // and the gradient of the scaled sum there
};

// The term that is the sum of `values`, to be multiplied by the one-element tensor `scale`.
Loss summed_loss(const at::Tensor& values, const at::Tensor& scale);

void backward(const std::vector<Loss>& losses);

}  // namespace qestrel
