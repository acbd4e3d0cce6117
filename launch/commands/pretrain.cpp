#include "trainer/pretrain.h"

#include <map>
#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "trainer/model/config.h"

namespace qestrel {
namespace {

struct Preset {
  Sizes sizes;
  int64_t batch_tokens;
  double rate;
  int64_t warmup;
};

Preset preset_named(const std::string& name) {
  const std::map<std::string, Preset> presets = {
      {"tiny", {{.dim = 128, .ff = 512, .heads = 4, .layers = 2}, 2048, 3e-3, 300}},
      {"small", {{.dim = 256, .ff = 1024, .heads = 4, .layers = 3}, 8192, 2e-3, 1000}},
      {"paper", {{.dim = 512, .ff = 2048, .heads = 8, .layers = 6}, 50000, 1e-3, 4000}}};
  return presets.at(name);
}

// Fills in what the user did not give.
PretrainOptions with_preset(PretrainOptions options, const Preset& preset) {
  const auto unless_given = [](auto& field, auto value) { field = field == 0 ? value : field; };
  for (const auto size : {&Sizes::dim, &Sizes::ff, &Sizes::heads, &Sizes::layers}) {
    unless_given(options.sizes.*size, preset.sizes.*size);
  }
  unless_given(options.train.batch_tokens, preset.batch_tokens);
  unless_given(options.train.rate, preset.rate);
  unless_given(options.train.warmup, preset.warmup);
  return options;
}

}  // namespace

Action pretrain_command(Options& options) {
  struct Given {
    PretrainOptions pretrain = {.train = {.epochs = 1, .schedule = "inverse-sqrt", .validate_every = 1000}};
    std::string model = "bidirectional";
    std::string preset = "small";
  };
  auto given = std::make_shared<Given>();
  Sizes& sizes = given->pretrain.sizes;
  options.path("shards", "DIR", given->pretrain.shards, "From qestrel shard").required();
  options.choice("model", given->model, {"bidirectional"}, "The word predictors of Hou et al.");
  options.choice("preset", given->preset, {"tiny", "small", "paper"},
                 "The sizes, --batch-tokens, --rate and --warmup");
  options.integer("dim", sizes.dim, {1}, "The width of the transformers");
  options.integer("ff", sizes.ff, {1}, "The width of their feed-forward layers");
  options.integer("heads", sizes.heads, {1}, "Attention heads");
  options.integer("layers", sizes.layers, {1}, "In each encoder and decoder");
  add_train_options(options, given->pretrain.train);
  const auto wanted = [given] { return with_preset(given->pretrain, preset_named(given->preset)); };
  return {.run = [wanted](const World& world) { pretrain(wanted(), world); },
          .check = [wanted](const Action::Ready&) { require_sound(wanted().sizes); },
          .finished = [wanted] { return has_finished(wanted()); }};
}

}  // namespace qestrel
