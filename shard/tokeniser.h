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

// Turns text into pieces, and remembers each word's, since most words recur. One for each thread.
class Tokeniser {
 public:
  // It forgets all words when they fill about `memory` bytes.
  explicit Tokeniser(Vocabulary vocabulary, size_t memory = 32 << 20)
      : vocabulary_(std::move(vocabulary)), memory_(memory) {}

  void append_normalised(std::string_view normalised, Pieces& pieces);
  Sentence encode(std::string_view text);

 private:
  struct Known {
    int32_t count;
    int32_t first;  // A word's only piece, or else where its pieces stand in pieces_
  };

  Known learn(std::string_view word);

  Vocabulary vocabulary_;
  size_t memory_;
  size_t used_ = 0;
  boost::unordered_flat_map<std::string, Known, WordHash, std::equal_to<>> known_;
  Pieces pieces_;
};

}  // namespace qestrel
