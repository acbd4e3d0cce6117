#include "trainer/synthesize.h"

#include <map>

#include "eval/post_edit.h"
#include "shard/clean.h"
#include "shard/qe_files.h"
#include "support/hash.h"
#include "support/progress.h"
#include "support/staged.h"
#include "support/stored.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr Format kFormat = {"qestrel synthetic QE data", 1};
constexpr const char* kFileName = "synthetic.json";

// The pairs with the lowest hashes: a sample without duplicates, in a shuffled order.
std::vector<TextPair> sample(const SynthesizeOptions& options) {
  std::map<uint64_t, TextPair> lowest;
  std::vector<fs::path> inputs = options.corpora;
  inputs.append_range(options.post_edits);
  if (inputs.empty()) throw InputError("give --corpus or --post-edits");
  options.read.require_among(inputs);
  std::vector<Corpus> corpora = find_corpora(options.corpora, options.languages, options.read);
  for (const fs::path& path : options.post_edits) corpora.push_back(find_post_edits(path, options.read));
  for (const Corpus& corpus : corpora) {
    clean_corpus(corpus, {}, 1, [&](const RawPair& pair, Fate fate) {
      constexpr size_t kLongest = 1000;  // Bytes; longer text is no sentence
      if (fate != Fate::kKept || pair.source.size() > kLongest || pair.target.size() > kLongest) return;
      lowest.try_emplace(hash_text(pair.target, hash_text(pair.source, options.seed)),
                         std::string(pair.source), std::string(pair.target));
      if (std::ssize(lowest) > options.pairs) lowest.erase(std::prev(lowest.end()));
    });
  }
  std::vector<TextPair> pairs;
  pairs.reserve(lowest.size());
  for (auto& entry : lowest) pairs.push_back(std::move(entry.second));
  return pairs;
}

// Pairs with the same source land in the same set.
std::string set_of(const TextPair& pair) {
  const uint64_t lot = source_key(pair.source) % 20;
  if (lot == 0) return "dev";
  return lot == 1 ? "test" : "train";
}

std::map<std::string, std::string> file_contents(const std::vector<TextPair>& pairs,
                                                 const SynthesizeOptions& options) {
  std::map<std::string, std::string> files;
  uint64_t made = 0;
  for (const TextPair& pair : pairs) {
    const std::string set = set_of(pair);
    for (int64_t copy = 0; copy < (set == "train" ? options.copies : 1); ++copy) {
      const Damaged damaged = damage(pair, pairs, options.errors, mix(options.seed, made++));
      const PostEdit edit(damaged.translation, pair.target);
      const ByKind<Tags> tags = edit.tags();
      files[set + ".src"] += pair.source + '\n';
      files[set + ".pe"] += pair.target + '\n';
      files[set + ".mt"] += damaged.translation + '\n';
      files[set + ".tags"] += tags_line(tags[kWords], tags[kGaps]) + '\n';
      files[set + ".damage"] += fmt::format("{}\n", kDamageNames[size_t(damaged.kind)]);
      files[set + ".hter"] += fmt::format("{:.6f}\n", edit.hter());
    }
  }
  if (!files.contains("train.src") || !files.contains("dev.src") || !files.contains("test.src")) {
    throw InputError("{} clean pairs are too few for a training, a dev and a test set", pairs.size());
  }
  return files;
}

Json settings_of(const SynthesizeOptions& options, const std::map<std::string, std::string>& files) {
  Json settings = {{"--pairs", options.pairs},
                   {"--copies", options.copies},
                   {"--seed", options.seed},
                   {"--corpus", to_hex(hash_text(files.at("train.pe"), hash_text(files.at("train.src"))))}};
  if (options.errors != SynthesizeOptions().errors) settings["--errors"] = options.errors;
  return settings;
}

bool holds_sets(const fs::path& folder, const Json& settings) {
  return holds_already(folder / kFileName, kFormat, settings, "synthetic QE sets");
}

}  // namespace

bool has_finished(const SynthesizeOptions& options) {
  return holds_sets(options.out, settings_of(options, file_contents(sample(options), options)));
}

void synthesize(const SynthesizeOptions& options) {
  const std::vector<TextPair> pairs = sample(options);
  const auto files = file_contents(pairs, options);
  const Json settings = settings_of(options, files);
  if (holds_sets(options.out, settings))
    return tell(fmt::format("{} holds these QE sets already.", options.out.string()));
  Staged staged(options.out);
  const fs::path& folder = staged.make_folder();
  for (const auto& [name, content] : files) write_file(folder / name, content);
  write_stored(folder / kFileName, kFormat,
               {{"labels", "from errors made on purpose"}, {"settings", settings}});
  staged.commit();
  tell(fmt::format("Wrote QE sets from {} pairs to {}. Their labels come from errors made on purpose.",
                   with_commas(std::ssize(pairs)), options.out.string()));
}

}  // namespace qestrel
