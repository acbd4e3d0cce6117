#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "shard/languages.h"
#include "support/read_options.h"

namespace qestrel {

// A pair's bytes as they stand in the corpus, not yet known to be text.
struct RawPair {
  std::string_view source;
  std::string_view target;
  int64_t line;
  bool whole = true;  // Not so a row that is too short, a unit without a language, or an unfinished entry
};

using PairVisitor = std::function<void(const RawPair&)>;

// Parallel text in some format.
struct Corpus {
  fs::path name;  // As the user gave it
  std::vector<TextFile> files;
  std::function<void(const PairVisitor&)> read;
  bool by_position = false;  // Only their line holds its two sides together, so they can drift apart
};

// `path` is a file that holds both sides, the prefix or one of two files that hold one each, or an archive or
// a folder with one such corpus in these languages.
Corpus find_corpus(const fs::path& path, const Languages& languages, const ReadOptions& options,
                   bool needs_targets = true);

// The same for several paths. A corpus whose two files are both named counts once.
std::vector<Corpus> find_corpora(const std::vector<fs::path>& paths, const Languages& languages,
                                 const ReadOptions& options);

// Whether the name is that of an archive, or of a format whose sentences stand between markup.
bool is_marked_up(const fs::path& path);

}  // namespace qestrel
