#include "trainer/infer/scorer.h"

#include <cmath>
#include <numeric>

#include "support/watched_file.h"
#include "trainer/infer/estimates.h"
#include "trainer/infer/int8.h"
#include "trainer/infer/translation.h"
#include "trainer/model/estimator.h"

namespace qestrel {
namespace {

class SingleScorer final : public Scorer {
 public:
  SingleScorer(const StoredModel& stored, const Vocabulary& vocabulary, const Compute& compute)
      : tokeniser_(vocabulary),
        estimator_(stored.config.architecture->estimator(stored.config, vocabulary, compute, {})),
        weights_(stored.folder / ModelConfig::kWeightsName) {
    estimator_->parameters().load(stored.verified_weights());
    prepare_int8(*estimator_);
    for (const StoredModel& translator : stored.parts())
      references_ = std::make_unique<PseudoReferences>(translator, compute.device);
  }

  void check(const SegmentPair& pair) override {
    if (references_) references_->check(pair.source);
    pair.source.encode(tokeniser_);
    pair.translation.encode(tokeniser_);
  }

  std::vector<Estimate> estimate(std::vector<SegmentPair> pairs, const ByKind<bool>& kinds,
                                 const World& world) override {
    if (references_) references_->replace_sources(pairs, world);
    weights_.require_unchanged();
    std::vector<Estimate> estimates = estimate_text(*estimator_, tokeniser_, pairs, kinds, world);
    weights_.require_unchanged();
    return estimates;
  }

 private:
  Tokeniser tokeniser_;
  std::unique_ptr<Estimator> estimator_;
  WatchedFile weights_;
  std::unique_ptr<PseudoReferences> references_;
};

class EnsembleScorer final : public Scorer {
 public:
  EnsembleScorer(const StoredModel& stored, const Compute& compute) : parts_(stored.config.parts) {
    for (const StoredModel& member : stored.parts()) {
      members_.push_back(open_scorer(member, compute));
      configs_.push_back(member.config);
    }
    for (const TagKind kind : kTagKinds) {
      bool given = false;
      for (size_t i = 0; i < parts_.size(); ++i)
        given |= parts_[i].tag_weights[kind] > 0 && configs_[i].tags[kind];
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
      ByKind<bool> asked;
      const ModelPart& part = parts_[member];
      for (const TagKind kind : kTagKinds) {
        const bool needed =
            (kinds[kind] && part.tag_weights[kind] > 0) || (kind == kWords && part.tag_share > 0);
        asked[kind] = needed && configs_[member].tags[kind];
      }
      add_member(means, members_[member]->estimate(pairs, asked, world), part, configs_[member].labels);
    }
    for (Estimate& mean : means) {
      if (!kinds[kWords]) mean.bad[kWords].clear();
    }
    return means;
  }

 private:
  std::vector<ModelPart> parts_;
  std::vector<std::unique_ptr<Scorer>> members_;
  std::vector<ModelConfig> configs_;
};

}  // namespace

double score_by_tags(const Estimate& estimate, const LabelScale& labels) {
  const Probabilities& bad = estimate.bad[kWords];
  if (bad.empty()) return estimate.score;
  return std::lerp(labels.best(), labels.worst(),
                   std::reduce(bad.begin(), bad.end(), 0.0) / double(bad.size()));
}

void add_member(std::vector<Estimate>& means, const std::vector<Estimate>& member, const ModelPart& part,
                const LabelScale& labels) {
  for (size_t i = 0; i < means.size(); ++i) {
    means[i].score +=
        part.weight * std::lerp(member[i].score, score_by_tags(member[i], labels), part.tag_share);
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
  if (stored.config.architecture == &kEnsemble) return std::make_unique<EnsembleScorer>(stored, compute);
  Compute own = compute;
  own.int8 |= compute.int8_if_passed && Int8Trial::of(stored).passed();
  return std::make_unique<SingleScorer>(stored, stored.vocabulary(), own);
}

}  // namespace qestrel
