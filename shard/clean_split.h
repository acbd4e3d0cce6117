#pragma once

#include <map>

#include "shard/clean.h"
#include "shard/corpus_filter.h"
#include "shard/drift.h"
#include "shard/manifest.h"
#include "shard/spool.h"
#include "shard/vocabulary.h"

namespace qestrel {

// The training or the dev pairs, between the pass that cleans the corpora and the pass that writes shards.
class CleanSplit {
 public:
  CleanSplit(const fs::path& folder, std::string name, size_t threads, Tally& tally);

  // With `sources`, adds all of the corpus's to it, kept or not.
  void read(const Corpus& corpus, const SourceSet& excluded, const FilterOptions& filter, SourceSet* sources);

  Vocabulary learn_vocabulary(int64_t size);
  Split write(const Vocabulary& vocabulary, const Manifest& manifest, int64_t max_pieces);

 private:
  [[noreturn]] void refuse_as_empty() const;

  fs::path folder_;
  std::string name_;
  size_t threads_;
  Tally& tally_;
  Spool spool_;
  std::map<uint32_t, DriftFinder> drift_;  // Of each corpus
  int64_t spooled_ = 0;
};

}  // namespace qestrel
