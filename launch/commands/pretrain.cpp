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
  double rate;  // For Adam
  int64_t warmup;
  std::string optimiser = "adam";
  std::string schedule = "inverse-sqrt";
};

Preset transformer_preset(const std::string& name) {
  const std::map<std::string, Preset> presets = {
      {"tiny", {{.dim = 128, .ff = 512, .heads = 4, .layers = 2}, 2048, 3e-3, 300}},
      {"small", {{.dim = 256, .ff = 1024, .heads = 4, .layers = 3}, 8192, 2e-3, 1000}},
      {"paper", {{.dim = 512, .ff = 2048, .heads = 8, .layers = 6}, 50000, 1e-3, 4000}}};
  return presets.at(name);
}

Preset rnn_preset(const std::string& name) {
  const auto sizes = [](int64_t units, int64_t embedding, int64_t maxout) {
    return Sizes{.dim = units, .ff = maxout, .heads = 1, .layers = 1, .embedding = embedding, .units = 100};
  };
  const std::map<std::string, Preset> presets = {
      {"tiny", {sizes(128, 128, 128), 2048, 5e-3, 100}},
      {"small", {sizes(256, 256, 256), 4096, 3e-3, 300}},
      {"paper", {sizes(1000, 620, 500), 4096, 1e-3, 300, "adadelta", "constant"}}};
  return presets.at(name);
}

// Fills in what the user did not give.
PretrainOptions with_preset(PretrainOptions options, const std::string& model, const std::string& name) {
  options.architecture = architecture_named(model);
  const bool rnn = options.architecture == Architecture::kRnn;
  if (rnn ? options.sizes.heads + options.sizes.layers > 0 : options.sizes.embedding > 0) {
    throw InputError("--model {} has no {}", model, rnn ? "--heads or --layers" : "--embedding");
  }
  const Preset preset = rnn ? rnn_preset(name) : transformer_preset(name);
  const auto unless_given = []<class T>(T& field, const T& value) { field = field == T() ? value : field; };
  for (const auto size :
       {&Sizes::dim, &Sizes::ff, &Sizes::heads, &Sizes::layers, &Sizes::embedding, &Sizes::units}) {
    unless_given(options.sizes.*size, preset.sizes.*size);
  }
  TrainOptions& train = options.train;
  unless_given(train.batch_tokens, preset.batch_tokens);
  unless_given(train.optimiser, preset.optimiser);
  unless_given(train.rate, train.optimiser == "adadelta" ? 1 : preset.rate);
  unless_given(train.warmup, preset.warmup);
  unless_given(train.schedule, preset.schedule);
  return options;
}

}  // namespace

Action pretrain_command(Options& options) {
  struct Given {
    PretrainOptions pretrain = {.train = {.epochs = 1, .validate_every = 1000}};
    std::string model = "bidirectional";
    std::string preset = "small";
  };
  auto given = std::make_shared<Given>();
  Sizes& sizes = given->pretrain.sizes;
  options.path("shards", "DIR", given->pretrain.shards, "From qestrel shard").required();
  options.choice("model", given->model, {"bidirectional", "rnn", "translator"},
                 "Hou et al.'s predictors, Kim and Lee's, or a translator");
  options.choice("preset", given->preset, {"tiny", "small", "paper"},
                 "The sizes, --batch-tokens, --optimiser, --rate, --warmup and --schedule");
  options.integer("dim", sizes.dim, {1}, "The width of the transformers, or the units of the GRUs");
  options.integer("ff", sizes.ff, {1}, "The feed-forward width, or the maxout units");
  options.integer("heads", sizes.heads, {1}, "Attention heads");
  options.integer("layers", sizes.layers, {1}, "In each encoder and decoder");
  options.integer("embedding", sizes.embedding, {1}, "The width of the Bi-RNN's embeddings");
  options.choice("graphs", given->pretrain.train.graphs, {"auto", "on", "off"},
                 "CUDA graphs for small passes; auto takes them if they measure faster");
  add_train_options(options, given->pretrain.train);
  const auto wanted = [given] { return with_preset(given->pretrain, given->model, given->preset); };
  return {.run = [wanted](const World& world) { pretrain(wanted(), world); },
          .check = [wanted](const Action::Ready&) { require_sound(wanted().sizes); },
          .finished = [wanted] { return has_finished(wanted()); }};
}

}  // namespace qestrel
