#include "shard/make_shards.h"

#include <algorithm>
#include <map>

#include "shard/encoder.h"
#include "shard/normalise.h"
#include "shard/spool.h"
#include "shard/writer.h"
#include "support/hash.h"
#include "support/lines.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "support/staged.h"
#include "support/text.h"

namespace qestrel {
namespace {

struct Inputs {
  std::vector<Corpus> train;
  std::vector<Corpus> dev;
};

Inputs find_inputs(const ShardOptions& options) {
  Inputs inputs;
  for (const auto& path : options.corpora) inputs.train.push_back(find_corpus(path, options.languages));
  for (const auto& prefix : options.post_edits) inputs.train.push_back(find_post_edits(prefix));
  for (const auto& path : options.dev) inputs.dev.push_back(find_corpus(path, options.languages));
  return inputs;
}

// A pipe can be read only once, so it gets a value that matches no earlier run's.
std::string identity_of(const fs::path& path) {
  if (!is_pipe(path)) return file_checksum(path);
  return fmt::format("a pipe at {}", std::chrono::system_clock::now().time_since_epoch().count());
}

Json identity_of(const std::vector<Corpus>& corpora) {
  Json files = Json::object();
  for (const Corpus& corpus : corpora) {
    for (const auto& path : corpus.files) files[fmt::format("file {}", files.size() + 1)] = identity_of(path);
  }
  return files;
}

Json settings_of(const ShardOptions& options, const Inputs& inputs) {
  const bool learned = options.vocabulary.empty();
  return {{"--langs", Json::array({options.languages.source, options.languages.target})},
          {"--vocab", learned ? Json() : Json(identity_of(options.vocabulary))},
          {"--vocab-size", learned ? Json(options.vocabulary_size) : Json()},
          {"--max-pieces", options.max_pieces},
          {"--corpus", identity_of(inputs.train)},
          {"--dev", identity_of(inputs.dev)},
          {"--exclude", identity_of(std::vector<Corpus>{{"", options.exclude, nullptr}})}};
}

// The clean text of one split, between the pass that reads the corpora and the pass that writes shards.
class CleanText {
 public:
  CleanText(const fs::path& folder, std::string name, const ShardOptions& options)
      : folder_(folder), name_(std::move(name)), options_(options), spool_(folder / name_) {}

  // Adds the kept sources to `seen`, if that is given.
  void read(const std::vector<Corpus>& corpora, const Exclusions& excluded, Exclusions* seen) {
    for (const Corpus& corpus : corpora) {
      const auto index = uint32_t(tallies_.size());
      tallies_.push_back(clean_corpus(corpus, excluded, int(options_.threads), [&](const TextPair& pair) {
        spool_.add(pair, index);
        if (seen != nullptr) seen->add(pair.source);
        ++sound_pairs_;
      }));
    }
    if (!corpora.empty() && sound_pairs_ == 0) refuse_as_empty();
  }

  // The spool is shuffled, so its first pairs are a fair sample.
  Vocabulary learn_vocabulary() {
    int64_t wanted = 1'000'000;
    std::unordered_map<std::string, int64_t> counts;
    spool_.read([&](std::span<const Spool::Entry> entries) {
      for (const auto& entry : entries) {
        if (entry.duplicate || wanted-- <= 0) continue;
        for (const auto side : {entry.source, entry.target}) {
          for (const auto word : split(side, " ")) ++counts[std::string(word)];
        }
      }
      return wanted > 0;
    });
    return Vocabulary::train({counts.begin(), counts.end()}, options_.vocabulary_size);
  }

  Split write(const Vocabulary& vocabulary, const Manifest& manifest) {
    ShardWriter writer(folder_, name_, manifest);
    std::vector<Encoder> encoders(options_.threads, Encoder(vocabulary));
    ProgressBar bar(0, sound_pairs_);
    int64_t done = 0;
    spool_.read([&](std::span<const Spool::Entry> entries) {
      if (entries.empty()) return true;
      std::vector<Pair> pairs(entries.size());
      parallel_for(entries.size(), int(options_.threads), [&](size_t i, int thread) {
        if (entries[i].duplicate) return;
        pairs[i].source = encoders[thread].encode_normalised(entries[i].source);
        pairs[i].target = encoders[thread].encode_normalised(entries[i].target);
      });
      for (size_t i = 0; i < entries.size(); ++i) {
        const Fate fate = entries[i].duplicate ? Fate::kDuplicate : fate_of(pairs[i]);
        ++tallies_[entries[i].corpus][fate];
        if (fate == Fate::kKept) writer.add(std::move(pairs[i]));
      }
      bar.draw(done += std::ssize(entries), "pairs");
      return true;
    });
    Split split = writer.finish();
    if (!tallies_.empty() && split.pairs == 0) refuse_as_empty();
    return split;
  }

  void report(Json& corpora) const {
    if (!tallies_.empty()) tell(fmt::format("Pairs for {}:\n{}", name_, tally_table(tallies_)));
    for (const Tally& tally : tallies_) {
      Json& row = corpora.emplace_back(
          Json{{"corpus", fs::path(tally.corpus).filename().string()}, {"split", name_}});
      for (size_t fate = 0; fate < kFateNames.size(); ++fate) row[kFateNames[fate]] = tally.pairs[fate];
    }
  }

 private:
  Fate fate_of(const Pair& pair) const {
    if (pair.has_empty_side()) return Fate::kEmpty;
    const int64_t longest = std::max(std::ssize(pair.source), std::ssize(pair.target));
    return longest > options_.max_pieces ? Fate::kTooLong : Fate::kKept;
  }

  [[noreturn]] void refuse_as_empty() const {
    throw InputError("no {} pair is left after cleaning:\n{}", name_, tally_table(tallies_));
  }

  fs::path folder_;
  std::string name_;
  const ShardOptions& options_;
  Spool spool_;
  std::vector<Tally> tallies_;
  int64_t sound_pairs_ = 0;
};

void fill_folder(const fs::path& folder, const ShardOptions& options, const Inputs& inputs,
                 Manifest& manifest) {
  std::optional<Vocabulary> vocabulary;
  if (!options.vocabulary.empty()) vocabulary = Vocabulary::load(options.vocabulary);
  Exclusions excluded;
  for (const auto& path : options.exclude) excluded.add_lines_of(path);
  CleanText dev(folder, "dev", options);
  dev.read(inputs.dev, {}, &excluded);
  CleanText train(folder, "train", options);
  train.read(inputs.train, excluded, nullptr);

  if (!vocabulary) vocabulary = train.learn_vocabulary();
  vocabulary->save(folder);
  manifest.languages = {options.languages.source, options.languages.target};
  manifest.vocabulary_size = vocabulary->size();
  manifest.vocabulary_checksum = vocabulary->checksum();
  manifest.normaliser = kNormaliserVersion;
  manifest.train = train.write(*vocabulary, manifest);
  manifest.dev = dev.write(*vocabulary, manifest);
  train.report(manifest.corpora);
  dev.report(manifest.corpora);
  manifest.write(folder);
}

bool holds_shards(const fs::path& folder, const std::function<Json()>& settings) {
  const bool exists = fs::exists(folder / Manifest::kFileName);
  if (exists) require_same_settings(folder, Manifest::read(folder).settings, settings());
  if (!exists) require_unused(folder, "shards");
  return exists;
}

}  // namespace

bool has_finished(const ShardOptions& options) {
  return holds_shards(options.out, [&] { return settings_of(options, find_inputs(options)); });
}

void check_inputs(ShardOptions options, const std::function<bool(const fs::path&)>& ready) {
  for (auto* paths : {&options.corpora, &options.post_edits, &options.dev, &options.exclude})
    std::erase_if(*paths, std::not_fn(ready));
  if (!options.vocabulary.empty() && ready(options.vocabulary)) Vocabulary::load(options.vocabulary);
  for (const fs::path& path : options.exclude) require_parallel({path});
  const Inputs inputs = find_inputs(options);
  for (const auto* corpora : {&inputs.train, &inputs.dev}) {
    for (const Corpus& corpus : *corpora) {
      if (std::ranges::none_of(corpus.files, is_pipe)) corpus.read([](std::string_view, std::string_view) {});
    }
  }
}

void make_shards(const ShardOptions& options) {
  const Stopwatch watch;
  const Inputs inputs = find_inputs(options);
  Manifest manifest;
  manifest.settings = settings_of(options, inputs);
  if (holds_shards(options.out, [&] { return manifest.settings; })) {
    return tell(fmt::format("{} holds these shards already.", options.out.string()));
  }
  tell(fmt::format("Sharding into {}.", options.out.string()));
  Staged staged(options.out);
  fill_folder(staged.make_folder(), options, inputs, manifest);
  staged.commit();
  tell(fmt::format("Wrote {} training pairs ({} pieces, from a vocabulary of {}) in {}.",
                   with_commas(manifest.train.pairs), with_commas(manifest.train.tokens),
                   with_commas(manifest.vocabulary_size), clock_time(watch.seconds())));
}

}  // namespace qestrel
