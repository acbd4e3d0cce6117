#include "trainer/kernels/cross_entropy.h"

#include <c10/core/GradMode.h>

#include <algorithm>

#include "trainer/kernels/dispatch.h"

namespace qestrel {

Loss cross_entropy(const at::Tensor& states, Parameter& output, const at::Tensor& gold,
                   const at::Tensor& scale) {
  const c10::AutoGradMode no_graph(false);
  const int64_t tokens = states.size(0);
  const int64_t classes = output.compute.size(0);
  // Each chunk reads the whole output matrix and its gradient, so a wider matrix wants taller chunks.
  const int64_t chunk = states.is_cuda() ? 16384 : std::max<int64_t>(256, states.size(1));
  const at::Tensor buffer = states.new_empty({std::min(chunk, tokens), classes});
  const at::Tensor losses = output.value.new_empty({tokens});
  const at::Tensor gradient = scale.defined() ? states.new_empty(states.sizes()) : at::Tensor();
  for (int64_t first = 0; first < tokens; first += chunk) {
    const int64_t count = std::min(chunk, tokens - first);
    const at::Tensor part = states.narrow(0, first, count);
    const at::Tensor logits = buffer.narrow(0, 0, count);
    matmul(output, logits, part, output.compute.t());
    run_rows(logits, count, [&]<class T>(T) {
      return rows::SoftmaxLoss<T>{data<T>(logits), data<int32_t>(gold, first), data<float>(losses, first),
                                  data<float>(scale), int(classes)};
    });
    if (!scale.defined()) continue;
    matmul(output, gradient.narrow(0, first, count), logits, output.compute);
    if (output.trained()) matmul(output, output.grad, logits.t(), part, {.accumulate = true});
  }
  return {losses.sum(), states, gradient};
}

// It is the loss of any class plus that class's logit.
at::Tensor log_sums(const at::Tensor& logits) {
  const at::Tensor first_class = logits.new_zeros({logits.size(0)}, at::kInt);
  const at::Tensor losses = logits.new_empty({logits.size(0)}, at::kFloat);
  run_rows(logits, logits.size(0), [&]<class T>(T) {
    return rows::SoftmaxLoss<T>{data<T>(logits), data<int32_t>(first_class), data<float>(losses), nullptr,
                                int(logits.size(1))};
  });
  return losses.add_(logits.select(1, 0));
}

}  // namespace qestrel
