#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace qestrel {

struct Languages {
  std::string source;
  std::string target;
};

// Receives a pair's bytes as they stand in the corpus, not yet known to be text.
using PairVisitor = std::function<void(std::string_view source, std::string_view target)>;

// Parallel text in some format.
struct Corpus {
  std::string name;
  std::vector<fs::path> files;
  std::function<void(const PairVisitor&)> read;
};

// PATH.en and PATH.de, each perhaps compressed, or a compiled gettext catalogue.
Corpus find_corpus(const fs::path& path, const Languages& languages);

// The sources and post-edits of a QE set: PREFIX.src and PREFIX.pe.
Corpus find_post_edits(const fs::path& prefix);

}  // namespace qestrel
