#pragma once

#include <functional>
#include <string>
#include <unordered_set>

#include "shard/corpus.h"
#include "shard/tally.h"

namespace qestrel {

struct TextPair {
  std::string source;
  std::string target;
};

// Source sentences that must not be trained on, compared by their lower-cased letters and digits.
class Exclusions {
 public:
  void add(std::string_view normalised);
  void add_lines_of(const fs::path& path);
  bool contains(std::string_view normalised) const;

 private:
  std::unordered_set<uint64_t> keys_;
};

// Normalises the corpus and gives `keep` its sound pairs, in order. The tally counts the dropped ones.
Tally clean_corpus(const Corpus& corpus, const Exclusions& excluded, int threads,
                   const std::function<void(const TextPair&)>& keep);

}  // namespace qestrel
