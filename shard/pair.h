#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/tags.h"

namespace qestrel {

using Pieces = std::vector<int32_t>;

// The most pieces that one side of a pair may have, anywhere in Qestrel. A paragraph has a few hundred.
constexpr int64_t kMaxPieces = 4096;

// A sentence and its translation. Only pairs from a QE set have a label or tags.
struct Pair {
  static constexpr int8_t kNoTag = -1;  // For a gap within a word

  Pieces source;
  Pieces target;
  float label = 0;
  ByKind<Tags> tags = {};  // For each of the places, that of its word or gap; empty if unknown

  // Pieces, or the gaps around the target's.
  size_t places(TagKind kind) const {
    return kind == kSourceWords ? source.size() : target.size() + size_t(kind == kGaps);
  }

  int64_t tokens() const { return int64_t(source.size() + target.size()); }
  bool has_empty_side() const { return source.empty() || target.empty(); }
};

int64_t count_tokens(std::span<const Pair> pairs);

// The hash of the pair's pieces.
uint64_t hash_pieces(std::span<const int32_t> source, std::span<const int32_t> target);
inline uint64_t hash_pieces(const Pair& pair) { return hash_pieces(pair.source, pair.target); }

// Many pairs' pieces, end to end, as a shard holds them.
struct PackedPairs {
  struct Side {
    Pieces pieces;
    std::vector<int64_t> offsets = {0};

    std::span<const int32_t> operator[](size_t pair) const {
      return std::span(pieces).subspan(offsets[pair], offsets[pair + 1] - offsets[pair]);
    }
  };

  Side source;
  Side target;

  int64_t size() const { return std::ssize(source.offsets) - 1; }

  // Makes a pair of the pieces that were added since the last.
  void end_pair() {
    source.offsets.push_back(std::ssize(source.pieces));
    target.offsets.push_back(std::ssize(target.pieces));
  }
};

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
