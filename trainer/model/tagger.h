#pragma once

#include <memory>

#include "trainer/model/layers.h"

namespace qestrel {

// The states of a slice's pieces, in order. Rows for the filler may follow.
struct PieceStates {
  at::Tensor target;
  at::Tensor source;  // Needed only for tags on source words
};

// The word-level outputs of an estimator: how likely each piece is BAD, and each place between two.
class Tagger {
 public:
  // It always has the weights for words.
  Tagger(const Scope& scope, int64_t width, const ByKind<bool>& kinds);

  // Whether this is the name of a weight that a tagger of these kinds lacks.
  static bool lacks(std::string_view name, const ByKind<bool>& kinds);

  // One for each of Pair::places(kind), end to end.
  at::Tensor logits(TagKind kind, std::span<const Pair> pairs, const PieceStates& states) const;

  // Their cross-entropies, which are 0 where there is no tag.
  at::Tensor losses(TagKind kind, std::span<const Pair> pairs, const PieceStates& states) const;

 private:
  at::Tensor gap_logits(std::span<const Pair> pairs, const at::Tensor& states) const;

  Readout word_;
  std::unique_ptr<Readout> gap_before_;
  std::unique_ptr<Readout> gap_after_;
  std::unique_ptr<Readout> source_word_;
};

}  // namespace qestrel
