#include "trainer/pretrain.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"

namespace qestrel {
namespace {

Arguments pretrained_models() {
  Arguments names;
  for (const Architecture* architecture : architectures()) {
    if (architecture->pretraining != nullptr) names.emplace_back(architecture->name);
  }
  return names;
}

// Fills in what the user did not give.
PretrainOptions with_preset(PretrainOptions options, const std::string& model, const std::string& name) {
  options.architecture = &architecture_named(model);
  const Preset preset = options.architecture->preset(name);
  if (!options.architecture->has_layers && options.sizes.heads + options.sizes.layers > 0)
    throw InputError("--model {} has no --heads or --layers", model);
  if (preset.sizes.embedding == 0 && options.sizes.embedding > 0)
    throw InputError("--model {} has no --embedding", model);
  const auto unless_given = []<class T>(T& field, const T& value) { field = field == T() ? value : field; };
  for (const auto size :
       {&Sizes::dim, &Sizes::ff, &Sizes::heads, &Sizes::layers, &Sizes::embedding, &Sizes::units}) {
    unless_given(options.sizes.*size, preset.sizes.*size);
  }
  TrainOptions& train = options.train;
  unless_given(train.batch_tokens, preset.batch_tokens);
  train.default_to(preset.optimiser, preset.rate);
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
  options.choice("model", given->model, pretrained_models(),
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
