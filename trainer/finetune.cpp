#include "trainer/finetune.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "eval/metrics.h"
#include "shard/clean.h"
#include "shard/normalise.h"
#include "support/text.h"
#include "trainer/calibrate.h"
#include "trainer/data/qe_set.h"
#include "trainer/hub/cache.h"
#include "trainer/hub/pretrained_encoder.h"
#include "trainer/infer/int8.h"
#include "trainer/infer/scoring.h"
#include "trainer/infer/translation.h"
#include "trainer/loop/run_folder.h"
#include "trainer/loop/train.h"
#include "trainer/model/kinds.h"
#include "trainer/starting_point.h"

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

std::vector<std::string> names_of(const ByKind<bool>& kinds) {
  std::vector<std::string> names;
  for (const TagKind kind : kTagKinds) {
    if (kinds[kind]) names.emplace_back(kTagKindNames[kind]);
  }
  return names;
}

std::string describe(const QeSet& train, const QeText& text, int64_t synthetic) {
  const int64_t empty = std::ssize(train.pairs()) - train.sizes()[0].pairs;
  const std::vector<std::string> kinds = names_of(text.tag_kinds());
  std::string said = with_commas(train.sizes()[0].pairs) + " training pairs";
  if (synthetic > 0) said += fmt::format(" ({} synthetic)", with_commas(synthetic));
  if (!text.label_kind.column.empty()) said += ", labelled by the column " + excerpt(text.label_kind.column);
  if (text.label_kind.derived) said += ", labelled by HTER against their post-edits";
  if (!kinds.empty()) {
    said += fmt::format(", with tags for {}{}", fmt::join(kinds, " and "),
                        text.has_derived_tags ? " from the post-edits" : "");
  }
  return said + (empty > 0 ? fmt::format(", and {} left out for an empty side.", with_commas(empty)) : ".");
}

std::vector<std::string> sources_of(const QeText& text) {
  std::vector<std::string> sources;
  sources.reserve(text.pairs.size());
  for (const SegmentPair& pair : text.pairs) sources.push_back(normalise(pair.source.text));
  return sources;
}

std::vector<std::string> test_sources(const fs::path& path, const ReadOptions& options) {
  std::vector<std::string> sources;
  read_sources(find_sources(path, {}, options),
               [&](std::string source) { sources.push_back(std::move(source)); });
  return sources;
}

// Adds the synthetic sets, but for their dev and test sources, with HTER stretched over the labels' scale.
// Returns the number of new rows.
int64_t mix_in(QeText& train, const QeText& dev, const LabelScale& scale, const FinetuneOptions& options) {
  if (options.synthetic_sets.empty()) return 0;
  SourceSet held_out;
  for (const std::string& source : sources_of(dev)) held_out.add(source);
  for (const fs::path& path : options.test_sets) {
    for (const std::string& source : test_sources(path, options.read)) held_out.add(source);
  }
  const int64_t before = std::ssize(train.pairs);
  for (const fs::path& path : options.synthetic_sets) {
    QeText more = read_qe_text(path, options.read, /*tags=*/true);
    more.keep_tags(train.tag_kinds());
    for (size_t i = 0; i < more.pairs.size(); ++i) {
      if (more.labels[i] < 0 || more.labels[i] > 1) {
        throw InputError("{}: a --synthetic set needs HTER from 0 to 1 as its labels",
                         more.pairs[i].source.where);
      }
      more.labels[i] = std::lerp(scale.best(), scale.worst(), more.labels[i]);
      if (!held_out.contains(normalise(more.pairs[i].source.text))) train.append_row(more, i);
    }
  }
  return std::ssize(train.pairs) - before;
}

// Sources that were trained on make a set's figures look better than they are.
std::string describe_overlap(const QeText& train, const QeText& dev, const FinetuneOptions& options) {
  SourceSet seen;
  for (const std::string& source : sources_of(train)) seen.add(source);
  const auto overlap = [&](const std::vector<std::string>& sources, const std::string& set) {
    const int64_t shared =
        std::ranges::count_if(sources, [&](const std::string& source) { return seen.contains(source); });
    return fmt::format(" {} of the {} {} occur among them.", with_commas(shared),
                       with_commas(std::ssize(sources)), set);
  };
  std::string text = overlap(sources_of(dev), "dev sources");
  for (const fs::path& path : options.test_sets)
    text += overlap(test_sources(path, options.read), "sources of " + path.string());
  return text;
}

// The values of the options that were not given.
struct Usual {
  std::string optimiser;
  double rate;  // For Adam
  double predictor_rate;
  int64_t frozen_layers = 0;
};

Usual usual_for(const ModelConfig& config) {
  if (config.architecture == Architecture::kBert) return {"adam", 8e-4, 0.1, config.sizes.layers / 3};
  if (config.architecture == Architecture::kRnn) return {"adadelta", 1e-3, 0};
  // Adam moves each weight by about the rate, so a wider layer's output moves more.
  return {"adam", 2e-3 * std::min(1.0, 128 / double(config.sizes.dim)), Objective().predictor_rate};
}

// A run goes on as it began. One that does not list its tags has only those given for words.
constexpr const char* kTagsSetting = "the tags";

bool lists_tags(const RunFolder& run) {
  return !run.exists() || run.record().settings.contains(kTagsSetting);
}

struct Inputs {
  const FinetuneOptions& options;
  StartingPoint init = StartingPoint::open(options.init, options.translator);
  Usual usual = usual_for(init.config);
  Encoder encoder{init.belongings.vocabulary};
  bool all_tags = lists_tags(RunFolder(options.train.out));
  QeText train_text = read_training_text();
  QeText dev_text = options.hold_out > 0
                        ? train_text.hold_out(options.hold_out)
                        : read_qe_text(options.dev_set, options.read, options.objective.tag_weight > 0);
  ByKind<bool> tags = train_text.tag_kinds();
  bool higher_is_better = options.higher_is_better || train_text.label_kind.higher_is_better;
  LabelScale scale = train_text.scale(higher_is_better);
  int64_t synthetic = mix_in(train_text, dev_text, scale, options);
  QeSet pairs{train_text, encoder, /*tags=*/true};
  QeSet dev{dev_text, encoder, /*tags=*/false};

  QeText read_training_text() const {
    QeText text = read_qe_text(options.train_set, options.read, /*tags=*/options.objective.tag_weight > 0);
    if (text.label_kind.derived && options.higher_is_better) {
      throw InputError("{} has no labels but HTER from its post-edits, so --higher-is-better is wrong",
                       text.name);
    }
    // The Bi-RNN has no state for a source word, and +NMT reads no source.
    const bool reads_sources = init.config.architecture != Architecture::kRnn && init.config.parts.empty();
    text.keep_tags({all_tags || !text.has_derived_tags, all_tags, all_tags && reads_sources});
    return text;
  }

  Objective objective() const {
    Objective objective = options.objective;
    if (tags == ByKind<bool>{}) objective.tag_weight = 0;
    if (objective.predictor_rate < 0) objective.predictor_rate = usual.predictor_rate;
    if (objective.frozen_layers < 0) objective.frozen_layers = usual.frozen_layers;
    if (objective.frozen_layers > 0 && init.config.architecture != Architecture::kBert)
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
    if (train.optimiser.empty()) train.optimiser = usual.optimiser;
    if (train.rate == 0) train.rate = train.optimiser == "adadelta" ? 1 : usual.rate;
    return train;
  }

  Json settings() const {
    const auto [loss, tag_weight, predictor_rate, frozen_layers] = objective();
    Json settings = {{"stage", "finetune"},
                     {"the checksum of --init", init.config.weights_checksum},
                     {"the checksum of --train", pairs.checksum()},
                     {"the checksum of --dev", dev.checksum()},
                     {"--higher-is-better", higher_is_better},
                     {"--loss", loss},
                     {"--tag-weight", tag_weight},
                     {"--predictor-rate", predictor_rate}};
    if (all_tags) settings[kTagsSetting] = names_of(tags);
    if (init.config.architecture == Architecture::kBert) settings["--frozen-layers"] = frozen_layers;
    for (const ModelPart& translator : init.config.parts)
      settings["the checksum of --translator"] = translator.checksum;
    return settings;
  }

  void use_pseudo_references(const StoredModel& translator, at::Device device, const World& world) {
    world.tell("Translating the sources into pseudo-references.");
    PseudoReferences references(translator, device);
    references.replace_sources(train_text.pairs, world);
    references.replace_sources(dev_text.pairs, world);
    pairs = {train_text, encoder, /*tags=*/true};
    dev = {dev_text, encoder, /*tags=*/false};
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
  std::vector<fs::path> sets = options.test_sets;
  sets.insert(sets.end(), {options.train_set, options.dev_set});
  sets.insert(sets.end(), options.synthetic_sets.begin(), options.synthetic_sets.end());
  options.read.require_among(sets);
  world.on_root_at_length([&] { fetch_inputs(options); });
  Inputs inputs{options};
  const Json settings = inputs.settings();
  ModelConfig config = inputs.init.config;
  config.estimator = true;
  config.labels = inputs.scale;
  config.tags = inputs.tags;
  world.tell(describe(inputs.pairs, inputs.train_text, inputs.synthetic) +
             describe_overlap(inputs.train_text, inputs.dev_text, options));

  const Compute compute = open_compute_for_run(options.train, world);
  const Belongings& belongings = inputs.init.belongings;
  const auto estimator = make_estimator(config, belongings.vocabulary, compute, inputs.objective());
  // Now, so that a weight which is missing is refused before there is a run folder.
  estimator->parameters().randomise(options.train.seed);
  inputs.init.load_into(*estimator);
  if (!belongings.parts.empty() && !world.root_says([&] { return has_finished(inputs.train(), settings); }))
    inputs.use_pseudo_references(belongings.parts.front(), compute.device, world);
  const auto conclude = [&] {
    const auto estimates =
        estimate_text(*estimator, inputs.encoder, inputs.dev_text.pairs, inputs.tags, world);
    const Int8Trial int8 =
        Int8Trial::run(*estimator, belongings.vocabulary, inputs.dev.pairs(), scores_of(estimates), world);
    return [int8,
            calibration = calibrate(estimates, inputs.dev_text, inputs.tags, world)](const fs::path& folder) {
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
