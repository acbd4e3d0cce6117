#include "trainer/model/pretraining.h"

namespace qestrel {

Pretraining::Pretraining(const ModelConfig& config, const Compute& compute)
    : Model(config), predictors_(parameters(), config, 1) {
  parameters().allocate(compute);
}

std::vector<Term> Pretraining::terms(std::span<const Pair> batch) const {
  std::vector<Term> terms = {{"loss"}, {"loss"}};
  for (const Pair& pair : batch) {
    terms[0].count += double(pair.target.size());
    terms[1].count += double(pair.source.size());
  }
  return terms;
}

std::vector<Loss> Pretraining::losses(const Slice& slice, const Step& step) const {
  const auto [source, target] = pack(slice, config().boundary(), device());
  return {predictors_.of_target.loss(source, target, step, step.term_scale(0)),
          predictors_.of_source.loss(target, source, step, step.term_scale(1))};
}

}  // namespace qestrel
