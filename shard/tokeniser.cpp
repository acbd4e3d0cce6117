#include "shard/tokeniser.h"

#include "shard/normalise.h"
#include "support/text.h"

namespace qestrel {

WordCache::Known WordCache::learn(std::string_view word, const Pieces& pieces) {
  constexpr size_t kEntryBytes = 100;  // With the table's empty places, and its old copy while it grows
  if (used_ > memory_) {
    known_.clear();
    pieces_.clear();
    used_ = 0;
  }
  const Known known = {int32_t(pieces.size()), pieces.size() == 1 ? pieces.front() : int32_t(pieces_.size())};
  pieces_.append_range(pieces);
  used_ += kEntryBytes + word.size() + 2 * sizeof(int32_t) * pieces.size();
  known_.emplace(word, known);
  return known;
}

void Tokeniser::append_normalised(std::string_view normalised, Pieces& pieces) {
  for_each_word(normalised, [&](std::string_view word) {
    normalised_.append(word, pieces, [&](std::string_view unknown) { return vocabulary_.encode(unknown); });
  });
}

Sentence Tokeniser::encode(std::string_view text) {
  const auto cut = [&](std::string_view word) {
    Pieces pieces;
    append_normalised(normalise(word), pieces);
    return pieces;
  };
  const std::vector<std::string_view> words = split(text);
  Sentence sentence;
  sentence.pieces.reserve(2 * words.size());
  sentence.word_of_piece.reserve(2 * words.size());
  for (const std::string_view word : words) {
    written_.append(word, sentence.pieces, cut);
    while (sentence.word_of_piece.size() < sentence.pieces.size())
      sentence.word_of_piece.push_back(sentence.words);
    ++sentence.words;
  }
  return sentence;
}

}  // namespace qestrel
