#include "trainer/finetune.h"

#include <algorithm>

#include "eval/metrics.h"
#include "shard/clean.h"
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

std::string describe(const QeSet& train) {
  const int64_t empty = std::ssize(train.pairs()) - train.sizes()[0].pairs;
  const std::string& column = train.label_kind().column;
  return fmt::format("{} training pairs{}{}{}.", with_commas(train.sizes()[0].pairs),
                     column.empty() ? "" : ", labelled by the column " + excerpt(column),
                     train.has_tags() ? " with word tags" : "",
                     empty > 0 ? fmt::format(", and {} left out for an empty side", with_commas(empty)) : "");
}

// Sources that were trained on make a set's figures look better than they are.
std::string describe_overlap(const QeSet& train, const QeSet& dev, const FinetuneOptions& options) {
  SourceSet seen;
  for (const std::string& source : train.sources()) seen.add(source);
  const auto overlap = [&](const std::vector<std::string>& sources, const std::string& set) {
    const int64_t shared =
        std::ranges::count_if(sources, [&](const std::string& source) { return seen.contains(source); });
    return fmt::format(" {} of the {} {} occur among them.", with_commas(shared),
                       with_commas(std::ssize(sources)), set);
  };
  std::string text = overlap(dev.sources(), "dev sources");
  for (const fs::path& path : options.test_sets) {
    std::vector<std::string> sources;
    read_sources(find_sources(path, {}, options.read),
                 [&](std::string source) { sources.push_back(std::move(source)); });
    text += overlap(sources, "sources of " + path.string());
  }
  return text;
}

struct Inputs {
  const FinetuneOptions& options;
  StoredModel init{options.init};
  Encoder encoder{init.vocabulary};
  QeSet pairs{options.train_set, options.read, encoder, /*tags=*/options.objective.tag_weight > 0};
  QeSet dev{options.dev_set, options.read, encoder, /*tags=*/false};
  bool higher_is_better = options.higher_is_better || pairs.label_kind().higher_is_better;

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
            {"--higher-is-better", higher_is_better},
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
  std::vector<fs::path> sets = options.test_sets;
  sets.insert(sets.end(), {options.train_set, options.dev_set});
  options.read.require_among(sets);
  Inputs inputs{options};
  const StoredModel& init = inputs.init;
  const fs::path weights = init.verified_weights();
  ModelConfig config = init.config;
  config.estimator = true;
  config.labels = inputs.pairs.scale(inputs.higher_is_better);
  world.tell(describe(inputs.pairs) + describe_overlap(inputs.pairs, inputs.dev, options));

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
