#pragma once

// Tags are for words, and models read pieces. A gap is the place before a word's first piece.

#include "eval/estimate.h"
#include "shard/tokeniser.h"

namespace qestrel {

// As Pair holds them.
ByKind<Tags> tags_of_pieces(const ByKind<Tags>& words, const Sentence& source, const Sentence& translation);

// For the `kinds`, a word gets the mean of its pieces.
ByKind<Probabilities> probabilities_of_words(const ByKind<Probabilities>& pieces, const ByKind<bool>& kinds,
                                             const Sentence& source, const Sentence& translation);

}  // namespace qestrel
