#include "trainer/finetune.h"

#include <unordered_set>

#include "eval/metrics.h"
#include "support/hash.h"
#include "support/text.h"
#include "trainer/data/qe_set.h"
#include "trainer/infer/scoring.h"
#include "trainer/loop/train.h"

namespace qestrel {
namespace {

Validation dev_metrics(const Estimator& estimator, const QeSet& dev, const World& world) {
  Scores gold;
  for (const Pair& pair : dev.pairs()) gold.values.push_back(pair.label);
  const Metrics metrics = evaluate(gold, {score_pairs(estimator, dev.pairs(), world)});
  // Where r is undefined the lower error wins, and any defined r beats both.
  return {{{"dev_pearson", metrics.pearson ? Json(*metrics.pearson) : Json()}, {"dev_mae", metrics.mae}},
          metrics.pearson.value_or(-1 - metrics.mae)};
}

std::string describe(const QeSet& train, const QeSet& dev) {
  std::unordered_set<uint64_t> sources;
  for (const Pair& pair : train.pairs()) sources.insert(hash_values<int32_t>(pair.source));
  const int64_t shared = std::ranges::count_if(
      dev.pairs(), [&](const Pair& pair) { return sources.contains(hash_values<int32_t>(pair.source)); });
  const int64_t empty = std::ssize(train.pairs()) - train.sizes()[0].pairs;
  return fmt::format("{} training pairs{}{}. {} of the {} dev sources occur among them.",
                     with_commas(train.sizes()[0].pairs), train.has_tags() ? " with word tags" : "",
                     empty > 0 ? fmt::format(", and {} left out for an empty side", with_commas(empty)) : "",
                     with_commas(shared), with_commas(std::ssize(dev.pairs())));
}

struct Inputs {
  const FinetuneOptions& options;
  StoredModel init{options.init};
  Encoder encoder{init.vocabulary};
  QeSet pairs{options.train_set, encoder, /*tags=*/options.objective.tag_weight > 0};
  QeSet dev{options.dev_set, encoder, /*tags=*/false};

  Objective objective() const {
    Objective objective = options.objective;
    if (!pairs.has_tags()) objective.tag_weight = 0;
    return objective;
  }

  // Adam moves each weight by about the rate, so a wider layer's output moves more.
  TrainOptions train() const {
    TrainOptions train = options.train;
    if (train.rate == 0) train.rate = 2e-3 * std::min(1.0, 128 / double(init.config.sizes.dim));
    return train;
  }

  Json settings() const {
    const auto [loss, tag_weight, predictor_rate] = objective();
    return {{"stage", "finetune"},
            {"the checksum of --init", init.config.weights_checksum},
            {"the checksum of --train", pairs.checksum()},
            {"the checksum of --dev", dev.checksum()},
            {"--higher-is-better", options.higher_is_better},
            {"--loss", loss},
            {"--tag-weight", tag_weight},
            {"--predictor-rate", predictor_rate}};
  }
};

}  // namespace

bool has_finished(const FinetuneOptions& options) {
  const Inputs inputs{options};
  return has_finished(inputs.train(), inputs.settings());
}

void finetune(const FinetuneOptions& options, const World& world) {
  Inputs inputs{options};
  const StoredModel& init = inputs.init;
  const fs::path weights = init.verified_weights();
  ModelConfig config = init.config;
  config.estimator = true;
  config.labels = inputs.pairs.scale(options.higher_is_better);
  world.tell(describe(inputs.pairs, inputs.dev));

  const Compute compute = open_compute_for_run(options.train, world);
  Estimator estimator(config, compute, inputs.objective());
  const auto initialise = [&] {
    estimator.parameters().randomise(options.train.seed);
    estimator.parameters().load(weights, init.config.estimator ? "" : Predictors::kScope);
  };
  train({.model = estimator,
         .vocabulary = init.vocabulary,
         .pairs = inputs.pairs,
         .settings = inputs.settings(),
         .initialise = initialise,
         .validate = [&] { return dev_metrics(estimator, inputs.dev, world); },
         .keep_best = true},
        inputs.train(), compute, world);
}

}  // namespace qestrel
