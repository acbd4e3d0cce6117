#include "trainer/infer/scorer.h"

#include "trainer/infer/int8.h"
#include "trainer/infer/scoring.h"
#include "trainer/infer/translation.h"
#include "trainer/model/kinds.h"

namespace qestrel {
namespace {

class SingleScorer final : public Scorer {
 public:
  SingleScorer(const StoredModel& stored, const Vocabulary& vocabulary, const Compute& compute)
      : encoder_(vocabulary), estimator_(make_estimator(stored.config, vocabulary, compute)) {
    estimator_->parameters().load(stored.verified_weights());
    prepare_for_scoring(*estimator_);
    for (const StoredModel& translator : stored.parts())
      references_ = std::make_unique<PseudoReferences>(translator, compute.device);
  }

  void check(const SegmentPair& pair) override {
    if (references_) references_->check(pair.source);
    pair.source.encode(encoder_);
    pair.translation.encode(encoder_);
  }

  std::vector<double> score(std::vector<SegmentPair> pairs, const World& world) override {
    if (references_) references_->replace_sources(pairs, world);
    std::vector<Pair> encoded;
    encoded.reserve(pairs.size());
    // The limit is on the user's text, and a pseudo-reference may be longer.
    for (const auto& [source, translation] : pairs)
      encoded.push_back({encoder_.encode(source.text).pieces, encoder_.encode(translation.text).pieces});
    return score_pairs(*estimator_, encoded, world);
  }

 private:
  Encoder encoder_;
  std::unique_ptr<Estimator> estimator_;
  std::unique_ptr<PseudoReferences> references_;
};

class EnsembleScorer final : public Scorer {
 public:
  EnsembleScorer(const StoredModel& stored, const Compute& compute) : parts_(stored.config.parts) {
    for (const StoredModel& member : stored.parts()) members_.push_back(open_scorer(member, compute));
  }

  void check(const SegmentPair& pair) override {
    for (const auto& member : members_) member->check(pair);
  }

  std::vector<double> score(std::vector<SegmentPair> pairs, const World& world) override {
    std::vector<double> means(pairs.size());
    for (size_t member = 0; member < members_.size(); ++member) {
      for (size_t i = 0; const double value : members_[member]->score(pairs, world))
        means[i++] += parts_[member].weight * value;
    }
    return means;
  }

 private:
  std::vector<ModelPart> parts_;
  std::vector<std::unique_ptr<Scorer>> members_;
};

}  // namespace

std::unique_ptr<Scorer> open_scorer(const StoredModel& stored, const Compute& compute) {
  stored.require_estimator();
  if (stored.config.architecture == Architecture::kEnsemble)
    return std::make_unique<EnsembleScorer>(stored, compute);
  Compute own = compute;
  own.int8 |= compute.int8_if_passed && Int8Trial::of(stored).passed();
  return std::make_unique<SingleScorer>(stored, stored.vocabulary(), own);
}

}  // namespace qestrel
