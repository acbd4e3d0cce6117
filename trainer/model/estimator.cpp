#include "trainer/model/estimator.h"

#include <c10/core/GradMode.h>

namespace qestrel {

void Estimator::complete(int64_t summary_width, int64_t state_width, const Compute& compute) {
  score_ = std::make_unique<Readout>(Scope{parameters(), "estimator.score"}, summary_width);
  tagger_ = std::make_unique<Tagger>(Scope{parameters(), "estimator"}, state_width, config().tags);
  parameters().end_group(1);
  parameters().allocate(compute);
}

void Estimator::load_pretrained(const fs::path& path) { parameters().load(path, kPredictorScope); }

void Estimator::load_estimator(const fs::path& path, const ByKind<bool>& kinds) {
  NamedTensors tensors = parameters().named(parameters().values());
  std::erase_if(tensors, [&](const auto& entry) { return Tagger::lacks(entry.first, kinds); });
  read_safetensors(path, tensors);
  parameters().assign(parameters().values());
}

at::Tensor Estimator::unit_scores(const Reading& reading, size_t pairs) const {
  return (*score_)(reading.summaries).narrow(0, 0, int64_t(pairs)).sigmoid();
}

std::vector<Term> Estimator::terms(std::span<const Pair> batch) const {
  std::vector<Term> terms = {{"loss", double(batch.size())}};
  for (const TagKind kind : kTagKinds) {
    if (!learns(kind)) continue;
    terms.push_back({std::array{"tag_loss", "gap_loss", "source_tag_loss"}[kind], 0, objective_.tag_weight});
    for (const Pair& pair : batch) {
      terms.back().count +=
          double(std::ssize(pair.tags[kind]) - std::ranges::count(pair.tags[kind], Pair::kNoTag));
    }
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
  for (const TagKind kind : kTagKinds) {
    if (!learns(kind)) continue;
    losses.push_back(
        summed_loss(tagger_->losses(kind, slice.pairs, reading.states), step.term_scale(std::ssize(losses))));
  }
  return losses;
}

std::vector<Estimate> Estimator::estimate(std::span<const Pair> pairs, const ByKind<bool>& kinds) const {
  const c10::AutoGradMode no_graph(false);
  const Reading reading = read({pairs}, {});
  const at::Tensor units = unit_scores(reading, pairs.size()).cpu();
  std::vector<Estimate> estimates;
  for (const float unit : std::span(units.data_ptr<float>(), pairs.size()))
    estimates.push_back({config().labels.from_unit(unit)});
  for (const TagKind kind : kTagKinds) {
    if (!kinds[kind]) continue;
    const at::Tensor bad = tagger_->logits(kind, pairs, reading.states).sigmoid().cpu();
    const float* next = bad.data_ptr<float>();
    for (size_t i = 0; i < pairs.size(); next += pairs[i++].places(kind))
      estimates[i].bad[kind].assign(next, next + pairs[i].places(kind));
  }
  return estimates;
}

}  // namespace qestrel
