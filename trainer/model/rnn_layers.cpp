#include "trainer/model/rnn_layers.h"

#include <ATen/ops/cat.h>

#include "trainer/kernels/gru.h"

namespace qestrel {

Gru::Gru(const Scope& scope, int64_t in, int64_t units)
    : input_(scope / "input", in, 3 * units),
      recurrent_(scope.declare("recurrent", {3 * units, units}, for_inputs(units))) {}

at::Tensor Gru::operator()(const at::Tensor& x, const Permutation& order,
                           const std::vector<int64_t>& step_sizes) const {
  return permute_rows(gru(input_(permute_rows(x, order)), recurrent_, step_sizes), order.inverted());
}

AttentiveGru::AttentiveGru(const Scope& scope, int64_t in, int64_t units)
    : input_(scope / "input", in, 3 * units),
      keys_(scope / "keys", 2 * units, units),
      recurrent_(scope.declare("recurrent", {4 * units, units}, for_inputs(units))),
      v_(scope.declare("v", {units}, for_inputs(units))),
      context_weight_(scope.declare("context", {3 * units, 2 * units}, for_inputs(2 * units))) {}

at::Tensor AttentiveGru::operator()(const at::Tensor& x, const TimeMajor& order,
                                    const at::Tensor& annotations, const Side& source) const {
  const at::Tensor inputs = permute_rows(x, order.forward);
  const Tensors read = attentive_gru(
      input_(inputs), recurrent_, order.step_sizes,
      {keys_(annotations), annotations, source.sentences.offsets, order.sentences, v_, context_weight_});
  return permute_rows(at::cat({read[0], read[1], inputs}, 1), order.forward.inverted());
}

}  // namespace qestrel
