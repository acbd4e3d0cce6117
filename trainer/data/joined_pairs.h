#pragma once

#include "shard/tokeniser_file.h"
#include "trainer/data/batch.h"

namespace qestrel {

// Each pair as one sequence with its markers, as BERT reads it. A pair too long for the position table is
// cut into windows, each with the same share of both sides. The tensors are int32.
struct JoinedPairs {
  Side pairs;              // A sentence for each pair: its windows, end to end
  Side windows;            // The same tokens, with a sentence for each window and positions within it
  at::Tensor types;        // [tokens]
  at::Tensor source_rows;  // Of the sources' pieces, in order
  at::Tensor target_rows;  // Of the translations'
};

JoinedPairs join(const Slice& slice, std::span<const PairPart> pattern, int64_t longest_window,
                 at::Device device);

}  // namespace qestrel
