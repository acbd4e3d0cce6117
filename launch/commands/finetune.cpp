#include "trainer/finetune.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "trainer/data/qe_text.h"

namespace qestrel {

Action finetune_command(Options& options) {
  auto tune = std::make_shared<FinetuneOptions>();
  tune->train = {.epochs = 3, .batch_tokens = 1500, .warmup = 100, .schedule = "linear"};
  options
      .path("init", "MODEL", tune->init,
            "Predictors, a Hugging Face encoder's name or folder, or an estimator")
      .required();
  options.path("translator", "MODEL", tune->translator,
               "For an encoder: its translations replace the sources");
  options
      .path("train", "PREFIX", tune->sets.train,
            "PREFIX.src, .mt, and .hter or .pe, with .tags and .source_tags if they exist; or a table")
      .required();
  options.paths("synthetic", "PREFIX", tune->sets.synthetic, "Sets from synthesize, to mix into that");
  options.path("dev", "PREFIX", tune->sets.dev, "The set on which the best model is chosen, and calibrated")
      .required_unless("hold-out");
  options.integer("hold-out", tune->sets.hold_out, {1}, "Or this many pairs, taken out of the training set");
  options.paths("test", "FILE", tune->sets.tests, "Sources to look for in the training set, and report");
  options.paths("exclude", "FILE", tune->sets.excluded, "Sources whose pairs are left out of training");
  add_read_options(options, tune->sets.read, {"SOURCE", "MT", "LABEL"});
  options.flag("higher-is-better", tune->sets.higher_is_better,
               "The labels measure quality, not effort as HTER does");
  options.choice("loss", tune->objective.loss, {"mae", "mse"}, "The error of the sentence score");
  options.number("tag-weight", tune->objective.tag_weight, {0},
                 "The weight of the word tags' loss beside it");
  options.number("predictor-rate", tune->objective.predictor_rate, {0},
                 "The pretrained weights' multiple of --rate; 0 freezes them (default 0.3; 0.1 for an "
                 "encoder, 0 for the Bi-RNN)");
  options.integer("frozen-layers", tune->objective.frozen_layers, {0},
                  "An encoder's lowest layers that stay as they are (default: a third)");
  add_train_options(options, tune->train);
  const auto check = [tune](const Action::Ready& ready) {
    std::vector<fs::path> sets = tune->sets.synthetic;
    sets.push_back(tune->sets.train);
    if (tune->sets.hold_out == 0) sets.push_back(tune->sets.dev);
    for (const fs::path& set : sets) {
      if (ready(set)) read_qe_text(set, tune->sets.read, /*tags=*/tune->objective.tag_weight > 0);
    }
  };
  const auto fetch = [tune](const Action::Ready& ready) {
    if (ready(tune->init)) fetch_inputs(*tune);
  };
  return {[tune](const World& world) { finetune(*tune, world); }, check,
          [tune] { return has_finished(*tune); }, fetch};
}

}  // namespace qestrel
