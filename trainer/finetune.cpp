#include "trainer/finetune.h"

#include "eval/metrics.h"
#include "trainer/calibrate.h"
#include "trainer/data/qe_set.h"
#include "trainer/hub/cache.h"
#include "trainer/hub/pretrained_encoder.h"
#include "trainer/infer/estimates.h"
#include "trainer/infer/int8.h"
#include "trainer/infer/translation.h"
#include "trainer/loop/train.h"
#include "trainer/starting_point.h"
#include "trainer/stored/run_folder.h"

namespace qestrel {
namespace {

Validation dev_metrics(const Estimator& estimator, const QeSet& dev, const World& world) {
  Scores gold;
  for (const Pair& pair : dev.pairs()) gold.values.push_back(pair.label);
  const Metrics metrics = evaluate(gold, {scores_of(estimate_pairs(estimator, dev.pairs(), {}, world))});
  // Where r is undefined the lower error wins, and any defined r beats both.
  return {{{"dev_pearson", metrics.pearson ? Json(*metrics.pearson) : Json()}, {"dev_mae", metrics.mae}},
          metrics.pearson.value_or(-1 - metrics.mae)};
}

// A run goes on as it began. One that does not list its tags has only those given for words.
constexpr const char* kTagsSetting = "the tags";

bool lists_tags(const RunFolder& run) {
  return !run.exists() || run.record().settings.contains(kTagsSetting);
}

struct Inputs {
  const FinetuneOptions& options;
  StartingPoint init = StartingPoint::open(options.init, options.translator);
  Tuning usual = init.config.architecture->tuning(init.config.sizes);
  Tokeniser tokeniser{init.belongings.vocabulary};
  bool all_tags = lists_tags(RunFolder(options.train.out));
  TrainingSets text{options.sets, wanted_tags()};
  QeSet pairs{text.train, tokeniser, /*tags=*/true};
  QeSet dev{text.dev, tokeniser, /*tags=*/false};

  TrainingSets::WantedTags wanted_tags() const {
    if (options.objective.tag_weight == 0) return {};
    const bool reads_sources =
        init.config.architecture->has_source_states && init.config.parts.empty();  // Not +NMT
    return {{true, all_tags, all_tags && reads_sources}, all_tags};
  }

  Objective objective() const {
    Objective objective = options.objective;
    if (text.tags == ByKind<bool>{}) objective.tag_weight = 0;
    if (objective.predictor_rate < 0) objective.predictor_rate = usual.predictor_rate;
    if (objective.frozen_layers < 0) objective.frozen_layers = usual.frozen_layers;
    if (objective.frozen_layers > 0 && init.config.architecture != &kBert)
      throw InputError("--frozen-layers is for a BERT or XLM-RoBERTa; --predictor-rate 0 freezes predictors");
    if (objective.frozen_layers >= init.config.sizes.layers) {
      throw InputError(
          "--frozen-layers must be below the encoder's {} layers; --predictor-rate 0 freezes them all",
          init.config.sizes.layers);
    }
    return objective;
  }

  TrainOptions train() const {
    TrainOptions train = options.train;
    train.default_to(usual.optimiser, usual.rate);
    return train;
  }

  Json settings() const {
    const auto [loss, tag_weight, predictor_rate, frozen_layers] = objective();
    Json settings = {{"stage", "finetune"},
                     {"the checksum of --init", init.config.weights_checksum},
                     {"the checksum of --train", pairs.checksum()},
                     {"the checksum of --dev", dev.checksum()},
                     {"--higher-is-better", text.scale.higher_is_better},
                     {"--loss", loss},
                     {"--tag-weight", tag_weight},
                     {"--predictor-rate", predictor_rate}};
    if (all_tags) settings[kTagsSetting] = names_of(text.tags);
    if (init.config.architecture == &kBert) settings["--frozen-layers"] = frozen_layers;
    for (const ModelPart& translator : init.config.parts)
      settings["the checksum of --translator"] = translator.checksum;
    return settings;
  }

  void use_pseudo_references(const StoredModel& translator, at::Device device, const World& world) {
    world.tell("Translating the sources into pseudo-references.");
    PseudoReferences references(translator, device);
    references.replace_sources(text.train.pairs, world);
    references.replace_sources(text.dev.pairs, world);
    pairs = {text.train, tokeniser, /*tags=*/true};
    dev = {text.dev, tokeniser, /*tags=*/false};
  }
};

}  // namespace

void fetch_inputs(const FinetuneOptions& options) {
  if (is_hub_name(options.init)) static_cast<void>(PretrainedEncoder(options.init));
}

bool has_finished(const FinetuneOptions& options) {
  if (is_hub_name(options.init) && !fs::exists(options.train.out)) return false;  // Without a download
  const Inputs inputs{options};
  return has_finished(inputs.train(), inputs.settings());
}

void finetune(const FinetuneOptions& options, const World& world) {
  world.on_root_at_length([&] { fetch_inputs(options); });
  Inputs inputs{options};
  const Json settings = inputs.settings();
  ModelConfig config = inputs.init.config;
  config.estimator = true;
  config.labels = inputs.text.scale;
  config.tags = inputs.text.tags;
  world.tell(inputs.text.description());

  const Compute compute = open_compute_for_run(options.train, world);
  const Belongings& belongings = inputs.init.belongings;
  const auto estimator =
      config.architecture->estimator(config, belongings.vocabulary, compute, inputs.objective());
  // Now, so that a weight which is missing is refused before there is a run folder.
  estimator->parameters().randomise(options.train.seed);
  inputs.init.load_into(*estimator);
  if (!belongings.parts.empty() && !world.root_says([&] { return has_finished(inputs.train(), settings); }))
    inputs.use_pseudo_references(belongings.parts.front(), compute.device, world);
  const auto conclude = [&] {
    const auto estimates =
        estimate_text(*estimator, inputs.tokeniser, inputs.text.dev.pairs, inputs.text.tags, world);
    const Int8Trial int8 =
        Int8Trial::run(*estimator, belongings.vocabulary, inputs.dev.pairs(), scores_of(estimates), world);
    return [int8, calibration = calibrate(estimates, inputs.text.dev, inputs.text.tags, world)](
               const fs::path& folder) {
      int8.write(folder);
      calibration.write(folder);
    };
  };
  train({.model = *estimator,
         .belongings = belongings,
         .pairs = inputs.pairs,
         .settings = settings,
         .validate = [&] { return dev_metrics(*estimator, inputs.dev, world); },
         .keep_best = true,
         .conclude = conclude},
        inputs.train(), compute, world);
}

}  // namespace qestrel
