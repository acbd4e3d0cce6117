#include "trainer/pretrain.h"

#include <c10/core/GradMode.h>

#include <array>

#include "shard/reader.h"
#include "trainer/loop/train.h"
#include "trainer/model/estimator.h"

namespace qestrel {
namespace {

// The mean loss for each predicted piece, without dropout.
Validation dev_loss(const Model& model, PairBlocks& dev, int64_t pass_tokens, const World& world) {
  const c10::AutoGradMode no_graph(false);
  std::array<double, 1> sum{};
  double pieces = 0;
  for (size_t block = 0; block < dev.sizes().size(); ++block) {
    const std::vector<Pair> pairs = dev.read(block);
    for (const Term& term : model.terms(pairs)) pieces += term.count;
    for (const Slice& pass : passes_of_rank(pairs, world.rank(), world.size(), pass_tokens)) {
      world.watchdog().waiting_for("the ranks' losses on the dev set");
      for (const Loss& loss : model.losses(pass, {})) sum[0] += loss.sum.item<double>();
    }
  }
  world.sum(sum);
  const double loss = sum[0] / pieces;
  return {{{"dev_loss", loss}}, -loss};
}

Json settings_of(const PretrainOptions& options, const Manifest& manifest) {
  Json settings = {{"stage", "pretrain"},
                   {"the vocabulary's checksum", manifest.vocabulary_checksum},
                   {"the shards' content hash", manifest.train.content_hash},
                   {"--dim", options.sizes.dim},
                   {"--ff", options.sizes.ff},
                   {"--heads", options.sizes.heads},
                   {"--layers", options.sizes.layers},
                   {"--model", options.architecture->name}};
  if (options.sizes.embedding > 0) settings["--embedding"] = options.sizes.embedding;
  return settings;
}

}  // namespace

bool has_finished(const PretrainOptions& options) {
  return has_finished(options.train, settings_of(options, Manifest::read(options.shards)));
}

void pretrain(const PretrainOptions& options, const World& world) {
  require_sound(options.sizes);
  const Manifest manifest = Manifest::read(options.shards);
  const auto vocabulary =
      Vocabulary::load_stored(options.shards, manifest.vocabulary_checksum, manifest.normaliser);
  ShardReader pairs(options.shards, manifest, manifest.train);
  ShardReader dev(options.shards, manifest, manifest.dev);
  dev.verify_all();

  const Compute compute = open_compute_for_run(options.train, world);
  const auto model = options.architecture->pretraining({.architecture = options.architecture,
                                                        .sizes = options.sizes,
                                                        .languages = manifest.languages,
                                                        .vocabulary_size = vocabulary.size(),
                                                        .vocabulary_checksum = manifest.vocabulary_checksum,
                                                        .normaliser = manifest.normaliser},
                                                       compute);
  model->parameters().randomise(options.train.seed);
  Training training = {.model = *model,
                       .belongings = {vocabulary},
                       .pairs = pairs,
                       .settings = settings_of(options, manifest)};
  if (manifest.dev.pairs > 0) {
    const int64_t pass_tokens =
        std::min(model->pass_tokens(), std::max<int64_t>(options.train.batch_tokens, 2048));
    training.validate = [&, pass_tokens] { return dev_loss(*model, dev, pass_tokens, world); };
  }
  train(training, options.train, compute, world);
}

}  // namespace qestrel
