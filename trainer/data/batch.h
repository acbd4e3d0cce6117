#pragma once

#include <vector>

#include "trainer/data/plan.h"
#include "trainer/kernels/backend.h"
#include "trainer/kernels/gather.h"

namespace qestrel {

// One language's sentences, end to end. Every tensor is [tokens] and int32.
// The last sentence is a filler of weight zero, which rounds the tokens up to one of a few sizes.
struct Side {
  Sentences sentences;
  std::vector<int64_t> lengths;
  at::Tensor fields;  // All of the tensors, which are views of it
  at::Tensor pieces;
  at::Tensor gold;      // The pieces, but -1 in the filler
  at::Tensor before;    // The piece before each, or the boundary marker
  at::Tensor after;     // The piece after each, or the boundary marker, in mirrored order
  at::Tensor position;  // In its sentence
  at::Tensor mirrored_position;
  at::Tensor sentence;      // The number of each token's sentence
  at::Tensor dropout_keys;  // A hash of the position and of the sentence's number in the whole batch
  Permutation mirror;       // Reverses each sentence
};

struct Batch {
  Side source;
  Side target;
};

// Coarsely, several fillers round the tokens, the sentences and their longest up to very few sizes.
enum class Rounding : uint8_t { kFine, kCoarse };

// `boundary` is the id that stands before and after each sentence.
Batch pack(const Slice& slice, int32_t boundary, at::Device device, Rounding rounding = Rounding::kFine);

// The same for one language. `first` is the first sentence's number in the whole batch.
Side pack_sentences(const std::vector<Pieces>& sentences, size_t first, int32_t boundary, at::Device device);

Sentences sentences_of(const std::vector<int64_t>& lengths, at::Device device);

// The orders in which two LSTMs read a side, one from each end. See kernels/lstm.h.
struct TimeMajor {
  Permutation forward;
  Permutation backward;
  std::vector<int64_t> step_sizes;
  at::Tensor sentences;  // Their numbers, in the order of a step's rows
};

TimeMajor time_major(const Side& side);

at::Tensor upload_ints(const std::vector<int32_t>& values, at::Device device);
at::Tensor upload_floats(const std::vector<float>& values, at::Device device);

}  // namespace qestrel
