#pragma once

// The source sentences of dev and test sets, which must stay out of training.

#include <string>
#include <unordered_set>

#include "shard/corpus.h"

namespace qestrel {

// Two sources are the same if their lower-cased letters and digits are. This is the hash of those.
uint64_t source_key(std::string_view normalised);

class SourceSet {
 public:
  void add(std::string_view normalised);  // Unless it has no letter or digit
  bool contains(std::string_view normalised) const;

 private:
  std::unordered_set<uint64_t> keys_;
};

// The source sentences of a QE set, a corpus or a text file, as a corpus without targets.
Corpus find_sources(const fs::path& path, const Languages& languages, const ReadOptions& options);

// Gives `visit` each source, normalised. Throws InputError for one that is no text.
void read_sources(const Corpus& corpus, const std::function<void(std::string)>& visit);

}  // namespace qestrel
