#include "trainer/model/estimator.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <c10/core/GradMode.h>

namespace qestrel {
namespace {

// states: [tokens, width]. Returns each sentence's mean in fp32.
at::Tensor sentence_means(const at::Tensor& states, const Side& side) {
  const at::Tensor values = states.to(at::kFloat);
  const at::Tensor sums =
      values.new_zeros({std::ssize(side.lengths), values.size(1)}).index_add(0, side.sentence, values);
  return sums.div(side.sentences.offsets.diff().unsqueeze(1));
}

}  // namespace

Estimator::Estimator(const ModelConfig& config, const Compute& compute, Objective objective)
    : Model(config),
      objective_(std::move(objective)),
      predictors_(parameters(), config, objective_.predictor_rate),
      target_reader_({parameters(), "estimator.target"}, 2 * config.sizes.dim, config.sizes.dim),
      source_reader_({parameters(), "estimator.source"}, 2 * config.sizes.dim, config.sizes.dim),
      score_({parameters(), "estimator.score"}, 4 * config.sizes.dim),
      tag_({parameters(), "estimator.tag"}, 2 * config.sizes.dim) {
  parameters().end_group(1);
  parameters().allocate(compute);
}

// Equations 3 to 7.
Estimator::Reading Estimator::read(const Slice& slice, const Step& step) const {
  const auto [source, target] = pack(slice, config().boundary(), device());
  const at::Tensor target_vectors = predictors_.of_target.quality_vectors(source, target, step);
  const at::Tensor source_vectors = predictors_.of_source.quality_vectors(target, source, step);
  const at::Tensor target_states = target_reader_(target_vectors, target);
  const at::Tensor source_states = source_reader_(source_vectors, source);
  const at::Tensor summary =
      at::cat({sentence_means(source_states, source), sentence_means(target_states, target)}, 1);
  return {score_(summary).narrow(0, 0, std::ssize(slice.pairs)).sigmoid(), target_states};
}

std::vector<Term> Estimator::terms(std::span<const Pair> batch) const {
  std::vector<Term> terms = {{"loss", double(batch.size())}};
  if (objective_.tag_weight > 0) {
    terms.push_back({"tag_loss", 0, objective_.tag_weight});
    for (const Pair& pair : batch) terms.back().count += double(pair.tags.size());
  }
  return terms;
}

std::vector<Loss> Estimator::losses(const Slice& slice, const Step& step) const {
  const Reading reading = read(slice, step);
  std::vector<float> labels;
  for (const Pair& pair : slice.pairs) labels.push_back(float(config().labels.to_unit(pair.label)));
  const at::Tensor errors = reading.scores.sub(upload_floats(labels, device()));
  std::vector<Loss> losses = {
      summed_loss(objective_.loss == "mse" ? errors.square() : errors.abs(), step.term_scale(0))};
  if (objective_.tag_weight > 0)
    losses.push_back(summed_loss(tag_losses(slice, reading.target_states), step.term_scale(1)));
  return losses;
}

at::Tensor Estimator::tag_losses(const Slice& slice, const at::Tensor& target_states) const {
  std::vector<float> tags;
  for (const Pair& pair : slice.pairs) tags.insert(tags.end(), pair.tags.begin(), pair.tags.end());
  const at::Tensor logits = tag_(target_states).narrow(0, 0, std::ssize(tags));
  return at::binary_cross_entropy_with_logits(logits, upload_floats(tags, device()), {}, {},
                                              at::Reduction::None);
}

std::vector<double> Estimator::score(std::span<const Pair> pairs) const {
  const c10::AutoGradMode no_graph(false);
  const at::Tensor units = read({pairs}, {}).scores.cpu();
  std::vector<double> scores;
  for (const float unit : std::span(units.data_ptr<float>(), pairs.size()))
    scores.push_back(config().labels.from_unit(unit));
  return scores;
}

}  // namespace qestrel
