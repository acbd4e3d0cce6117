#include "shard/make_shards.h"

#include <algorithm>
#include <future>

#include "shard/clean_split.h"
#include "shard/normalise.h"
#include "shard/shard_inputs.h"
#include "support/progress.h"
#include "support/staged.h"
#include "support/text.h"

namespace qestrel {
namespace {

Json rows_of(const Tally& tally) {
  Json rows = Json::array();
  for (const char* split : {"train", "dev"}) {
    for (const Tally::Row& row : tally.rows()) {
      if (row.split != split) continue;
      rows.push_back({{"corpus", row.corpus.filename().string()}, {"split", split}});
      for (size_t fate = 0; fate < kFateNames.size(); ++fate) rows.back()[kFateNames[fate]] = row.pairs[fate];
    }
  }
  return rows;
}

std::vector<fs::path> names_of(const std::vector<Corpus>& corpora) {
  std::vector<fs::path> names(corpora.size());
  std::ranges::transform(corpora, names.begin(), &Corpus::name);
  return names;
}

Manifest fill_folder(const fs::path& folder, const ShardOptions& options, const ShardInputs& inputs) {
  std::optional<Vocabulary> vocabulary;
  if (!options.vocabulary.empty()) vocabulary = Vocabulary::load_given(options.vocabulary);
  Tally tally(folder);
  SourceSet excluded;
  for (const auto* corpora : {&inputs.exclude, &inputs.held_out}) {
    for (const Corpus& corpus : *corpora)
      read_sources(corpus, [&](const std::string& source) { excluded.add(source); });
  }
  CleanSplit dev(folder, "dev", options.threads, tally);
  for (const Corpus& corpus : inputs.dev) dev.read(corpus, {}, {}, &excluded);
  CleanSplit train(folder, "train", options.threads, tally);
  for (const Corpus& corpus : inputs.train) train.read(corpus, excluded, options.filter, nullptr);

  if (!vocabulary) vocabulary = train.learn_vocabulary(options.vocabulary_size);
  vocabulary->save(folder);
  Manifest manifest = {.languages = {options.languages.source, options.languages.target},
                       .vocabulary_size = vocabulary->size(),
                       .vocabulary_checksum = vocabulary->checksum(),
                       .normaliser = kNormaliserVersion};
  manifest.dev = dev.write(*vocabulary, manifest, options.max_pieces);
  manifest.train = train.write(*vocabulary, manifest, options.max_pieces);
  tally.finish();
  manifest.corpora = rows_of(tally);
  tell("Pairs for train:\n" + tally.table("train"));
  if (!inputs.dev.empty()) tell("Pairs for dev:\n" + tally.table("dev"));
  return manifest;
}

}  // namespace

bool has_finished(const ShardOptions& options) {
  return holds_shards(options, [&] { return settings_of(options, ShardInputs(options)); });
}

void check_inputs(ShardOptions options, const std::function<bool(const fs::path&)>& ready) {
  require_known_names(options);
  std::vector<fs::path> names;  // First of the corpora that are yet to be made
  for (const auto* paths : {&options.corpora, &options.post_edits})
    std::ranges::remove_copy_if(*paths, std::back_inserter(names), ready);
  for (auto* paths :
       {&options.corpora, &options.post_edits, &options.dev, &options.exclude, &options.held_out})
    std::erase_if(*paths, std::not_fn(ready));
  if (!options.vocabulary.empty() && ready(options.vocabulary)) Vocabulary::load_given(options.vocabulary);
  const ShardInputs inputs(options);
  names.append_range(names_of(inputs.train));
  options.filter.require_sound(names);
  for (const auto* corpora : {&inputs.exclude, &inputs.held_out, &inputs.train, &inputs.dev}) {
    for (const Corpus& corpus : *corpora) {
      if (std::ranges::none_of(corpus.files, is_pipe, &TextFile::path)) corpus.read([](const RawPair&) {});
    }
  }
}

void make_shards(const ShardOptions& options) {
  const Stopwatch watch;
  require_known_names(options);
  const ShardInputs inputs(options);
  options.filter.require_sound(names_of(inputs.train));
  if (holds_shards(options, [&] { return settings_of(options, inputs); }))
    return tell(fmt::format("{} holds these shards already.", options.out.string()));
  tell(fmt::format("Sharding into {}.", options.out.string()));
  auto settings = std::async(std::launch::async, [&] { return settings_of(options, inputs); });
  Staged staged(options.out);
  Manifest manifest = fill_folder(staged.make_folder(), options, inputs);
  manifest.settings = settings.get();
  manifest.write(staged.path());
  staged.commit();
  tell(fmt::format(
      "Wrote {} training pairs ({} pieces, from a vocabulary of {}) in {}. The dropped pairs are in {}.",
      with_commas(manifest.train.pairs), with_commas(manifest.train.tokens),
      with_commas(manifest.vocabulary_size), clock_time(watch.seconds()),
      (options.out / Tally::kFileName).string()));
}

}  // namespace qestrel
