#pragma once

#include <functional>
#include <string>
#include <unordered_set>

#include "shard/corpus.h"
#include "shard/tally.h"

namespace qestrel {

// Source sentences, compared by their lower-cased letters and digits.
class SourceSet {
 public:
  void add(std::string_view normalised);
  bool contains(std::string_view normalised) const;

 private:
  std::unordered_set<uint64_t> keys_;
};

// Gives `visit` each source, normalised. Throws InputError for one that is no text.
void read_sources(const Corpus& corpus, const std::function<void(std::string)>& visit);

// The pair is normalised, unless it is no text, too long or incomplete.
using CleanVisitor = std::function<void(const RawPair& pair, Fate fate)>;

// Judges each pair on its own, and gives `visit` all of them in order, on the caller's thread.
// Throws InputError if so many are no text that the encoding must be wrong.
void clean_corpus(const Corpus& corpus, const SourceSet& excluded, size_t threads, const CleanVisitor& visit);

}  // namespace qestrel
