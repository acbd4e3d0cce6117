#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace qestrel {

using Pieces = std::vector<int32_t>;

// The most pieces that one side of a pair may have, anywhere in Qestrel. A paragraph has a few hundred.
constexpr int64_t kMaxPieces = 4096;

// A sentence and its translation. Only pairs from a QE set have a label or tags.
struct Pair {
  Pieces source;
  Pieces target;
  float label = 0;
  std::vector<int8_t> tags = {};  // For each target piece, 1 if its word is BAD; empty if unknown

  int64_t tokens() const { return int64_t(source.size() + target.size()); }
  bool has_empty_side() const { return source.empty() || target.empty(); }
};

int64_t count_tokens(std::span<const Pair> pairs);

// The hash of the pair's pieces.
uint64_t hash_pieces(const Pair& pair);

// Pairs in blocks that are read whole, so that a reader holds nothing for each pair of a corpus.
class PairBlocks {
 public:
  virtual ~PairBlocks() = default;

  struct Size {
    int64_t pairs = 0;
    int64_t tokens = 0;
  };

  virtual const std::vector<Size>& sizes() const = 0;
  virtual std::vector<Pair> read(size_t block) = 0;
};

}  // namespace qestrel
