#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <string_view>

#include "shard/vocabulary.h"
#include "shard/words.h"

namespace qestrel {

// A sentence's pieces, each with the number of the space-separated word that it came from.
struct Sentence {
  Pieces pieces;
  std::vector<int32_t> word_of_piece;
  int32_t words = 0;
};

// Remembers the pieces of words, and forgets them all when they fill about `memory` bytes.
class WordCache {
 public:
  explicit WordCache(size_t memory) : memory_(memory) {}

  // `cut` gives the pieces of a word that is new.
  void append(std::string_view word, Pieces& pieces, const auto& cut) {
    const auto found = known_.find(word);
    const auto [count, first] = found != known_.end() ? found->second : learn(word, cut(word));
    if (count == 1) return pieces.push_back(first);
    for (int32_t i = 0; i < count; ++i) pieces.push_back(pieces_[first + i]);
  }

 private:
  struct Known {
    int32_t count;
    int32_t first;  // A word's only piece, or else where its pieces stand in pieces_
  };

  Known learn(std::string_view word, const Pieces& pieces);

  size_t memory_;
  size_t used_ = 0;
  boost::unordered_flat_map<std::string, Known, WordHash, std::equal_to<>> known_;
  Pieces pieces_;
};

// Turns text into pieces, and remembers each word's, since most words recur. One for each thread.
class Tokeniser {
 public:
  explicit Tokeniser(Vocabulary vocabulary, size_t memory = 32 << 20)
      : vocabulary_(std::move(vocabulary)), normalised_(memory), written_(memory) {}

  void append_normalised(std::string_view normalised, Pieces& pieces);
  Sentence encode(std::string_view text);

 private:
  Vocabulary vocabulary_;
  WordCache normalised_;
  WordCache written_;
};

}  // namespace qestrel
