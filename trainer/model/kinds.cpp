#include "trainer/model/kinds.h"

#include "trainer/model/bert.h"
#include "trainer/model/bidirectional.h"
#include "trainer/model/pretraining.h"
#include "trainer/model/rnn.h"
#include "trainer/model/translator.h"

namespace qestrel {

std::unique_ptr<Model> make_pretraining(const ModelConfig& config, const Compute& compute) {
  if (config.architecture == Architecture::kRnn) return std::make_unique<RnnPretraining>(config, compute);
  if (config.architecture == Architecture::kTranslator) return std::make_unique<Translator>(config, compute);
  return std::make_unique<Pretraining>(config, compute);
}

std::unique_ptr<Estimator> make_estimator(const ModelConfig& config, const Vocabulary& vocabulary,
                                          const Compute& compute, const Objective& objective) {
  if (config.architecture == Architecture::kBert)
    return std::make_unique<BertEstimator>(config, vocabulary.pair_pattern(), compute, objective);
  if (config.architecture == Architecture::kRnn)
    return std::make_unique<RnnEstimator>(config, compute, objective);
  return std::make_unique<BidirectionalEstimator>(config, compute, objective);
}

}  // namespace qestrel
