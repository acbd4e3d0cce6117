#include "trainer/model/predictor.h"

#include <ATen/ops/cat.h>

#include <cmath>

#include "trainer/kernels/cross_entropy.h"

namespace qestrel {

Predictor::Predictor(const Scope& scope, const ModelConfig& config)
    : embed_(scope, config.table_rows(), config.sizes.dim),
      encoder_(scope / "encoder", config.sizes, Transformer::Role::kEncoder),
      forward_decoder_(scope / "forward_decoder", config.sizes, Transformer::Role::kDecoder),
      backward_decoder_(scope / "backward_decoder", config.sizes, Transformer::Role::kDecoder),
      output_(scope.declare("output", {config.table_rows(), 2 * config.sizes.dim},
                            {.deviation = 1 / std::sqrt(6.0 * double(config.sizes.dim))})) {}

// At position j the forward decoder reads piece j - 1 and the backward decoder piece j + 1, and the two
// never attend to each other: that keeps piece j out of its own state. The backward decoder is an ordinary
// causal one over the mirrored sentence.
at::Tensor Predictor::states(const Side& given, const Side& predicted, const Step& step) const {
  const Memory memory = {encoder_(embed_(given.pieces, given.position, given.sentences.longest), given, step),
                         &given};
  const int64_t longest = predicted.sentences.longest;
  const at::Tensor left =
      forward_decoder_(embed_(predicted.before, predicted.position, longest), predicted, step, memory);
  const at::Tensor right = backward_decoder_(embed_(predicted.after, predicted.mirrored_position, longest),
                                             predicted, step, memory);
  return at::cat({left, permute_rows(right, predicted.mirror)}, 1);
}

Loss Predictor::loss(const Side& given, const Side& predicted, const Step& step,
                     const at::Tensor& scale) const {
  return cross_entropy(states(given, predicted, step), output_, predicted.gold, scale);
}

at::Tensor Predictor::quality_vectors(const Side& given, const Side& predicted, const Step& step) const {
  const at::Tensor s = states(given, predicted, step);
  return lookup(output_, predicted.pieces).mul(s);
}

Predictors::Predictors(Parameters& parameters, const ModelConfig& config, double rate_factor)
    : of_target(Scope{parameters, kPredictorScope} / "target", config),
      of_source(Scope{parameters, kPredictorScope} / "source", config) {
  parameters.end_group(rate_factor);
}

}  // namespace qestrel
