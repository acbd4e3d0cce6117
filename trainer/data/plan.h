#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shard/pair.h"

namespace qestrel {

// Cuts the pairs into `parts` runs of nearly equal tokens, and returns the parts + 1 bounds.
// No run is empty unless there are fewer pairs than parts.
std::vector<size_t> cut_evenly(std::span<const Pair> pairs, int64_t parts);

// Some neighbouring pairs of a batch, and the first one's number in that batch.
struct Slice {
  std::span<const Pair> pairs;
  size_t first = 0;
};

// One rank's share of a batch, in passes of about `pass_tokens` at most. There is always at least one.
std::vector<Slice> passes_of_rank(std::span<const Pair> batch, int rank, int ranks, int64_t pass_tokens);

// Says which pairs each step trains on, from the blocks' sizes, the seed and the step's number alone.
// An epoch is a permutation of the blocks; a window of a few blocks is shuffled and cut into batches.
class BatchPlan {
 public:
  BatchPlan(PairBlocks& blocks, int64_t batch_tokens, uint64_t seed);

  int64_t steps_per_epoch() const { return steps_per_epoch_; }

  // Steps count from 1. The pairs stay valid until the next call.
  std::span<const Pair> batch(int64_t step);

 private:
  struct Window {
    size_t end_block;  // In order_
    int64_t end_step;  // Within the epoch
  };

  void plan_epoch(int64_t epoch);
  void load(size_t window);

  PairBlocks& blocks_;
  uint64_t seed_;
  int64_t tokens_ = 0;
  int64_t steps_per_epoch_ = 0;

  int64_t epoch_ = -1;
  std::vector<size_t> order_;
  std::vector<Window> windows_;  // The first is empty: it is where the second begins

  size_t loaded_ = 0;
  std::vector<Pair> pairs_;
  std::vector<size_t> bounds_;
};

}  // namespace qestrel
