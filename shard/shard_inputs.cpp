#include "shard/shard_inputs.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "shard/manifest.h"
#include "shard/qe_files.h"
#include "shard/sources.h"
#include "support/archive.h"
#include "support/hash.h"
#include "support/progress.h"
#include "support/staged.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr const char* kHeldOut = "--held-out";

// Names files by their content, so that moved data is still the same.
class Identities {
 public:
  std::string of(const TextFile& file) {
    // A pipe can be read only once, so it gets a value that matches no earlier run's.
    if (is_pipe(file.path))
      return fmt::format("a pipe at {}", std::chrono::system_clock::now().time_since_epoch().count());
    const fs::path outer = outer_file(file.path);
    auto [known, is_new] = checksums_.try_emplace(outer);
    if (is_new) known->second = file_checksum(outer);
    std::string identity = known->second;
    if (outer != file.path) identity += '/' + file.path.lexically_relative(outer).lexically_normal().string();
    return file.encoding.empty() ? identity : identity + " in " + file.encoding;
  }

  Json of(const std::vector<Corpus>& corpora) {
    Json files = Json::object();
    for (const Corpus& corpus : corpora) {
      for (const TextFile& file : corpus.files) files[fmt::format("file {}", files.size() + 1)] = of(file);
    }
    return files;
  }

 private:
  std::map<fs::path, std::string> checksums_;
};

// Null if the option has no value for any of the corpora.
Json values_of(const PerInput& option, const std::vector<Corpus>& corpora,
               const std::function<Json(const PerInput::Values&)>& shown) {
  Json values;
  for (size_t i = 0; i < corpora.size(); ++i) {
    const PerInput::Values given = option.of(corpora[i].name);
    if (!given.empty()) values[fmt::format("of corpus {}", i + 1)] = shown(given);
  }
  return values;
}

std::vector<fs::path> joined(std::initializer_list<std::vector<fs::path>> lists) {
  std::vector<fs::path> all;
  for (const auto& list : lists) all.append_range(list);
  return all;
}

}  // namespace

ShardInputs::ShardInputs(const ShardOptions& options)
    : train(find_corpora(options.corpora, options.languages, options.read)),
      dev(find_corpora(options.dev, options.languages, options.read)) {
  for (const auto& path : options.post_edits) train.push_back(find_post_edits(path, options.read));
  for (const auto& path : options.exclude)
    exclude.push_back(find_sources(path, options.languages, options.read));
  for (const auto& path : options.held_out)
    held_out.push_back(find_sources(path, options.languages, options.read));
}

void require_known_names(const ShardOptions& options) {
  options.read.require_among(
      joined({options.corpora, options.post_edits, options.dev, options.exclude, options.held_out}));
}

Json settings_of(const ShardOptions& options, const ShardInputs& inputs) {
  Identities identities;
  const auto words = [](const PerInput::Values& values) { return Json(values); };
  const auto number = [](const PerInput::Values& values) {
    return Json(parse_number(values.front()).value_or(0));
  };
  const auto file = [&](const PerInput::Values& values) {
    return Json(identities.of(TextFile(values.front())));
  };
  std::vector<Corpus> all = inputs.train;
  for (const auto* more : {&inputs.dev, &inputs.exclude}) all.append_range(*more);
  Json held_out = Json::array();
  for (const Corpus& corpus : inputs.held_out) held_out.push_back(identities.of(corpus.files.front()));
  const bool learned = options.vocabulary.empty();
  return {{"--langs", Json::array({options.languages.source, options.languages.target})},
          {"--vocab", learned ? Json() : Json(identities.of(options.vocabulary))},
          {"--vocab-size", learned ? Json(options.vocabulary_size) : Json()},
          {"--max-pieces", options.max_pieces},
          {"--corpus", identities.of(inputs.train)},
          {"--dev", identities.of(inputs.dev)},
          {"--exclude", identities.of(inputs.exclude)},
          {"--columns", values_of(options.read.columns, all, words)},
          {"--weight", values_of(options.filter.weight, inputs.train, number)},
          {"--scores", values_of(options.filter.scores, inputs.train, file)},
          {"--min-score", values_of(options.filter.min_score, inputs.train, number)},
          {"--max-score", values_of(options.filter.max_score, inputs.train, number)},
          {kHeldOut, held_out}};
}

bool holds_shards(const ShardOptions& options, const std::function<Json()>& settings) {
  if (!fs::exists(options.out / Manifest::kFileName)) {
    require_unused(options.out, "shards");
    return false;
  }
  Json stored = Manifest::read(options.out).settings;
  Json given = settings();
  // A test set that joins a recipe later must not cost the days of training that stand on these shards.
  const Json guarded = std::exchange(stored[kHeldOut], Json());
  const Json wanted = std::exchange(given[kHeldOut], Json());
  require_same_settings(options.out, stored, given);
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto has_it = [&](const Json& files) { return std::ranges::count(files, wanted[i]) > 0; };
    if (has_it(guarded) || has_it(stored["--exclude"])) continue;
    tell(fmt::format("{} was made without holding out the sources of {}, so it may contain them.",
                     options.out.string(), options.held_out[i].string()));
  }
  return true;
}

}  // namespace qestrel
