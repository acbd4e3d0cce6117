#include "shard/encoder.h"

#include "shard/normalise.h"
#include "support/text.h"

namespace qestrel {

Pieces Encoder::encode_normalised(std::string_view normalised) {
  constexpr size_t kMostKnown = 1 << 18;  // About 30 MB
  Pieces pieces;
  for (const std::string_view word : split(normalised, " ")) {
    auto found = known_.find(word);
    if (found == known_.end()) {
      if (known_.size() >= kMostKnown) known_.clear();
      found = known_.emplace(word, vocabulary_.encode(word)).first;
    }
    pieces.insert(pieces.end(), found->second.begin(), found->second.end());
  }
  return pieces;
}

Sentence Encoder::encode(std::string_view text) {
  Sentence sentence;
  for (const std::string_view word : split(text)) {
    const Pieces pieces = encode_normalised(normalise(word));
    sentence.pieces.insert(sentence.pieces.end(), pieces.begin(), pieces.end());
    sentence.word_of_piece.resize(sentence.pieces.size(), sentence.words++);
  }
  return sentence;
}

}  // namespace qestrel
