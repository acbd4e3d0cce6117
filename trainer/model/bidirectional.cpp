#include "trainer/model/bidirectional.h"

#include <ATen/ops/cat.h>

namespace qestrel {

BidirectionalEstimator::BidirectionalEstimator(const ModelConfig& config, const Compute& compute,
                                               const Objective& objective)
    : Estimator(config, objective),
      predictors_(parameters(), config, objective.predictor_rate),
      target_reader_({parameters(), "estimator.target"}, 2 * config.sizes.dim, config.sizes.dim),
      source_reader_({parameters(), "estimator.source"}, 2 * config.sizes.dim, config.sizes.dim) {
  complete(4 * config.sizes.dim, 2 * config.sizes.dim, compute);
}

// Equations 3 to 6.
Estimator::Reading BidirectionalEstimator::read(const Slice& slice, const Step& step) const {
  const auto [source, target] = pack(slice, config().boundary(), device());
  const Tensors states = in_branches(
      device(),
      {[&] { return target_reader_(predictors_.of_target.quality_vectors(source, target, step), target); },
       [&] { return source_reader_(predictors_.of_source.quality_vectors(target, source, step), source); }});
  const at::Tensor& target_states = states[0];
  const at::Tensor& source_states = states[1];
  return {at::cat({sentence_means(source_states, source), sentence_means(target_states, target)}, 1),
          {target_states, source_states}};
}

}  // namespace qestrel
