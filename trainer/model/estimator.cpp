#include "trainer/model/estimator.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <c10/core/GradMode.h>

namespace qestrel {

void Estimator::complete(int64_t summary_width, int64_t state_width, const Compute& compute) {
  score_ = std::make_unique<Readout>(Scope{parameters(), "estimator.score"}, summary_width);
  tag_ = std::make_unique<Readout>(Scope{parameters(), "estimator.tag"}, state_width);
  parameters().end_group(1);
  parameters().allocate(compute);
}

void Estimator::load_pretrained(const fs::path& path) { parameters().load(path, kPredictorScope); }

at::Tensor Estimator::unit_scores(const Reading& reading, size_t pairs) const {
  return (*score_)(reading.summaries).narrow(0, 0, int64_t(pairs)).sigmoid();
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
  const at::Tensor errors = unit_scores(reading, labels.size()).sub(upload_floats(labels, device()));
  std::vector<Loss> losses = {
      summed_loss(objective_.loss == "mse" ? errors.square() : errors.abs(), step.term_scale(0))};
  if (objective_.tag_weight > 0)
    losses.push_back(summed_loss(tag_losses(slice, reading.target_states), step.term_scale(1)));
  return losses;
}

at::Tensor Estimator::tag_losses(const Slice& slice, const at::Tensor& target_states) const {
  std::vector<float> tags;
  for (const Pair& pair : slice.pairs) tags.insert(tags.end(), pair.tags.begin(), pair.tags.end());
  const at::Tensor logits = (*tag_)(target_states).narrow(0, 0, std::ssize(tags));
  return at::binary_cross_entropy_with_logits(logits, upload_floats(tags, device()), {}, {},
                                              at::Reduction::None);
}

std::vector<double> Estimator::score(std::span<const Pair> pairs) const {
  const c10::AutoGradMode no_graph(false);
  const at::Tensor units = unit_scores(read({pairs}, {}), pairs.size()).cpu();
  std::vector<double> scores;
  for (const float unit : std::span(units.data_ptr<float>(), pairs.size()))
    scores.push_back(config().labels.from_unit(unit));
  return scores;
}

}  // namespace qestrel
