#include "trainer/data/piece_tags.h"

#include <numeric>

namespace qestrel {
namespace {

// Or the place where it would stand, for a word without pieces and for the end.
int64_t first_piece(const Sentence& sentence, int32_t word) {
  return std::ranges::lower_bound(sentence.word_of_piece, word) - sentence.word_of_piece.begin();
}

Tags spread(const Tags& words, const Sentence& sentence) {
  Tags pieces;
  if (words.empty()) return pieces;
  for (const int32_t word : sentence.word_of_piece) pieces.push_back(words[word]);
  return pieces;
}

Probabilities means(const Probabilities& pieces, const Sentence& sentence) {
  Probabilities words;
  for (int32_t word = 0; word < sentence.words; ++word) {
    const int64_t first = first_piece(sentence, word);
    const int64_t end = first_piece(sentence, word + 1);
    words.push_back(std::accumulate(pieces.begin() + first, pieces.begin() + end, 0.F) /
                    float(std::max<int64_t>(end - first, 1)));
  }
  return words;
}

}  // namespace

ByKind<Tags> tags_of_pieces(const ByKind<Tags>& words, const Sentence& source, const Sentence& translation) {
  Tags gaps(words[kGaps].empty() ? 0 : translation.pieces.size() + 1, Pair::kNoTag);
  for (int32_t gap = 0; const int8_t tag : words[kGaps]) {
    int8_t& place = gaps[first_piece(translation, gap++)];
    place = std::max(place, tag);
  }
  return {spread(words[kWords], translation), gaps, spread(words[kSourceWords], source)};
}

ByKind<Probabilities> probabilities_of_words(const ByKind<Probabilities>& pieces, const ByKind<bool>& kinds,
                                             const Sentence& source, const Sentence& translation) {
  ByKind<Probabilities> words;
  if (kinds[kWords]) words[kWords] = means(pieces[kWords], translation);
  for (int32_t gap = 0; kinds[kGaps] && gap <= translation.words; ++gap)
    words[kGaps].push_back(pieces[kGaps][first_piece(translation, gap)]);
  if (kinds[kSourceWords]) words[kSourceWords] = means(pieces[kSourceWords], source);
  return words;
}

}  // namespace qestrel
