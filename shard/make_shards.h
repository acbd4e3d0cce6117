#pragma once

#include <vector>

#include "shard/corpus_filter.h"

namespace qestrel {

struct ShardOptions {
  Languages languages;
  std::vector<fs::path> corpora;
  std::vector<fs::path> post_edits;  // QE sets whose sources and post-edits are one more corpus
  std::vector<fs::path> dev;         // Corpora to validate on
  std::vector<fs::path> exclude;     // Files of source sentences to keep out of training
  std::vector<fs::path> held_out;    // The same, but finished shards stand even if these change
  ReadOptions read;
  FilterOptions filter;
  fs::path out;
  fs::path vocabulary;  // Empty: learn one
  int64_t vocabulary_size = 32000;
  int64_t max_pieces = 256;  // On either side of a pair
  int64_t threads = 1;
};

// Makes the folder `out`, whole or not at all. Does nothing if it was made from the same inputs already.
void make_shards(const ShardOptions& options);

// Whether that has nothing left to do. Throws InputError if it would refuse the folder.
bool has_finished(const ShardOptions& options);

// Reads those inputs for which `ready` holds, only to refuse what is missing, corrupt or out of step.
void check_inputs(ShardOptions options, const std::function<bool(const fs::path&)>& ready);

}  // namespace qestrel
