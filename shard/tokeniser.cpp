#include "shard/tokeniser.h"

#include "shard/normalise.h"
#include "support/text.h"

namespace qestrel {

void Tokeniser::append_normalised(std::string_view normalised, Pieces& pieces) {
  for_each_word(normalised, [&](std::string_view word) {
    const auto found = known_.find(word);
    const auto [count, first] = found != known_.end() ? found->second : learn(word);
    if (count == 1) return pieces.push_back(first);
    for (int32_t i = 0; i < count; ++i) pieces.push_back(pieces_[first + i]);
  });
}

Tokeniser::Known Tokeniser::learn(std::string_view word) {
  constexpr size_t kEntryBytes = 100;  // With the table's empty places, and its old copy while it grows
  if (used_ > memory_) {
    known_.clear();
    pieces_.clear();
    used_ = 0;
  }
  const Pieces pieces = vocabulary_.encode(word);
  const Known known = {int32_t(pieces.size()), pieces.size() == 1 ? pieces.front() : int32_t(pieces_.size())};
  pieces_.insert(pieces_.end(), pieces.begin(), pieces.end());
  used_ += kEntryBytes + word.size() + 2 * sizeof(int32_t) * pieces.size();
  known_.emplace(word, known);
  return known;
}

Sentence Tokeniser::encode(std::string_view text) {
  Sentence sentence;
  for (const std::string_view word : split(text)) {
    append_normalised(normalise(word), sentence.pieces);
    sentence.word_of_piece.resize(sentence.pieces.size(), sentence.words++);
  }
  return sentence;
}

}  // namespace qestrel
