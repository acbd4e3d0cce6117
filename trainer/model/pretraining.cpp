#include "trainer/model/pretraining.h"

namespace qestrel {

Pretraining::Pretraining(const ModelConfig& config, const Compute& compute)
    : RepeatableModel(config), predictors_(parameters(), config, 1) {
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

Batch Pretraining::batch_of(const Slice& slice, Rounding rounding) const {
  return pack(slice, config().boundary(), device(), rounding);
}

std::vector<Loss> Pretraining::losses_of(const Batch& batch, const Step& step) const {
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

}  // namespace qestrel
