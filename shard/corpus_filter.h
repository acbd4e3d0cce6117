#pragma once

#include <optional>

#include "shard/corpus.h"
#include "support/lines.h"

namespace qestrel {

// The user's choice among the sound pairs of each corpus.
struct FilterOptions {
  PerInput weight;  // How often a pair is trained on, on average
  PerInput scores;  // A file with a number for each pair
  PerInput min_score;
  PerInput max_score;

  void require_sound(const std::vector<fs::path>& corpora) const;
};

// That choice, for one corpus.
class CorpusFilter {
 public:
  CorpusFilter(const fs::path& corpus, const FilterOptions& options);

  // Takes the next pair's score. Call it once for each pair of the corpus, in order, and then finish().
  bool passes(const RawPair& pair);
  void finish();

  // How often the pair with this hash goes into the shards.
  int64_t copies(uint64_t hash) const;

 private:
  fs::path corpus_;
  double weight_;
  double least_;
  double most_;
  std::optional<ParallelLines> scores_;
  int64_t scores_read_ = 0;
  int64_t pairs_ = 0;
  int64_t filled_pairs_ = 0;  // Up to the last that is not blank
};

}  // namespace qestrel
