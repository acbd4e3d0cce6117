#include "trainer/starting_point.h"

#include "support/hash.h"
#include "trainer/hub/pretrained_encoder.h"

namespace qestrel {
namespace {

StartingPoint from_encoder(const fs::path& init) {
  PretrainedEncoder encoder(init);
  encoder.config.weights_checksum = file_checksum(encoder.weights);
  return {encoder.config, {encoder.vocabulary}, encoder.weights};
}

StartingPoint from_model(const fs::path& init) {
  const StoredModel stored(init);
  const Architecture* architecture = stored.config.architecture;
  if (architecture->estimator == nullptr) {
    throw InputError("--init {} is {}", init.string(),
                     architecture == &kTranslator
                         ? "a translator; give it as --translator, and an encoder as --init"
                         : "an ensemble, which is not trained; fine-tune its members");
  }
  return {stored.config, {stored.vocabulary(), stored.parts()}, stored.verified_weights()};
}

}  // namespace

StartingPoint StartingPoint::open(const fs::path& init, const fs::path& translator) {
  StartingPoint start = PretrainedEncoder::is_named_by(init) ? from_encoder(init) : from_model(init);
  if (!translator.empty()) {
    if (start.config.architecture != &kBert) {
      throw InputError(
          "--translator needs a BERT or XLM-RoBERTa as --init; the predictors of {} read the source language",
          init.string());
    }
    const StoredModel stored(translator);
    stored.require_translator();
    start.belongings.parts = {stored};
    start.config.parts = {{"translator", stored.config.weights_checksum}};
    start.config.languages = stored.config.languages;
  }
  for (const StoredModel& part : start.belongings.parts) part.verify();
  return start;
}

void StartingPoint::load_into(Estimator& estimator) const {
  if (config.estimator) {
    estimator.load_estimator(weights, config.tags);
  } else {
    estimator.load_pretrained(weights);
  }
}

}  // namespace qestrel
