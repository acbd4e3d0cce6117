#include "trainer/infer/scorer.h"

#include "support/watched_file.h"
#include "trainer/infer/int8.h"
#include "trainer/infer/scoring.h"
#include "trainer/infer/translation.h"
#include "trainer/model/kinds.h"

namespace qestrel {
namespace {

class SingleScorer final : public Scorer {
 public:
  SingleScorer(const StoredModel& stored, const Vocabulary& vocabulary, const Compute& compute)
      : encoder_(vocabulary),
        estimator_(make_estimator(stored.config, vocabulary, compute)),
        weights_(stored.folder / ModelConfig::kWeightsName) {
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

  std::vector<Estimate> estimate(std::vector<SegmentPair> pairs, const ByKind<bool>& kinds,
                                 const World& world) override {
    if (references_) references_->replace_sources(pairs, world);
    weights_.require_unchanged();
    std::vector<Estimate> estimates = estimate_text(*estimator_, encoder_, pairs, kinds, world);
    weights_.require_unchanged();
    return estimates;
  }

 private:
  Encoder encoder_;
  std::unique_ptr<Estimator> estimator_;
  WatchedFile weights_;
  std::unique_ptr<PseudoReferences> references_;
};

class EnsembleScorer final : public Scorer {
 public:
  EnsembleScorer(const StoredModel& stored, const Compute& compute) : parts_(stored.config.parts) {
    for (const StoredModel& member : stored.parts()) {
      members_.push_back(open_scorer(member, compute));
      learned_.push_back(member.config.tags);
    }
    for (const TagKind kind : kTagKinds) {
      bool given = false;
      for (size_t i = 0; i < parts_.size(); ++i)
        given |= parts_[i].tag_weights[kind] > 0 && learned_[i][kind];
      if (stored.config.tags[kind] && !given)
        throw InputError("{} is damaged: no member gives its tags", stored.folder.string());
    }
  }

  void check(const SegmentPair& pair) override {
    for (const auto& member : members_) member->check(pair);
  }

  std::vector<Estimate> estimate(std::vector<SegmentPair> pairs, const ByKind<bool>& kinds,
                                 const World& world) override {
    std::vector<Estimate> means(pairs.size());
    for (size_t member = 0; member < members_.size(); ++member) {
      ByKind<bool> asked = kinds;
      for (const TagKind kind : kTagKinds)
        asked[kind] &= parts_[member].tag_weights[kind] > 0 && learned_[member][kind];
      add_member(means, members_[member]->estimate(pairs, asked, world), parts_[member]);
    }
    return means;
  }

 private:
  std::vector<ModelPart> parts_;
  std::vector<std::unique_ptr<Scorer>> members_;
  std::vector<ByKind<bool>> learned_;
};

}  // namespace

void add_member(std::vector<Estimate>& means, const std::vector<Estimate>& member, const ModelPart& part) {
  for (size_t i = 0; i < means.size(); ++i) {
    means[i].score += part.weight * member[i].score;
    for (const TagKind kind : kTagKinds) {
      const Probabilities& own = member[i].bad[kind];
      Probabilities& mean = means[i].bad[kind];
      mean.resize(std::max(mean.size(), own.size()));
      for (size_t j = 0; j < own.size(); ++j) mean[j] += float(part.tag_weights[kind]) * own[j];
    }
  }
}

std::unique_ptr<Scorer> open_scorer(const StoredModel& stored, const Compute& compute) {
  stored.require_estimator();
  if (stored.config.architecture == Architecture::kEnsemble)
    return std::make_unique<EnsembleScorer>(stored, compute);
  Compute own = compute;
  own.int8 |= compute.int8_if_passed && Int8Trial::of(stored).passed();
  return std::make_unique<SingleScorer>(stored, stored.vocabulary(), own);
}

}  // namespace qestrel
