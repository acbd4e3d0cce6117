#include "trainer/model/bidirectional.h"

#include <ATen/ops/cat.h>

namespace qestrel {
namespace {

// Adam moves each weight by about the rate, so a wider layer's output moves more.
Tuning bidirectional_tuning(const Sizes& sizes) {
  return {"adam", 2e-3 * std::min(1.0, 128 / double(sizes.dim)), Objective().predictor_rate};
}

}  // namespace

constinit const Architecture kBidirectional = {.name = "bidirectional",
                                               .preset = transformer_preset,
                                               .pretraining = make_pretraining<BidirectionalPretraining>,
                                               .tuning = bidirectional_tuning,
                                               .estimator = make_estimator<BidirectionalEstimator>};

BidirectionalPretraining::BidirectionalPretraining(const ModelConfig& config, const Compute& compute)
    : RepeatableModel(config), predictors_(parameters(), config, 1) {
  parameters().allocate(compute);
}

std::vector<Term> BidirectionalPretraining::terms(std::span<const Pair> batch) const {
  std::vector<Term> terms = {{"loss"}, {"loss"}};
  for (const Pair& pair : batch) {
    terms[0].count += double(pair.target.size());
    terms[1].count += double(pair.source.size());
  }
  return terms;
}

Batch BidirectionalPretraining::batch_of(const Slice& slice, Rounding rounding) const {
  return pack(slice, config().boundary(), device(), rounding);
}

std::vector<Loss> BidirectionalPretraining::losses_of(const Batch& batch, const Step& step) const {
  std::vector<Loss> losses(2);
  const auto branch = [&](int term, const Predictor& predictor, const Side& given, const Side& predicted) {
    return [&, term] {
      return (losses[term] = predictor.loss(given, predicted, step, step.term_scale(term))).root;
    };
  };
  const Tensors roots = in_branches(device(), {branch(0, predictors_.of_target, batch.source, batch.target),
                                               branch(1, predictors_.of_source, batch.target, batch.source)});
  for (size_t term = 0; term < losses.size(); ++term) losses[term].root = roots[term];
  return losses;
}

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
