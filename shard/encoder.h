#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "shard/vocabulary.h"

namespace qestrel {

// A sentence's pieces, each with the number of the space-separated word that it came from.
struct Sentence {
  Pieces pieces;
  std::vector<int32_t> word_of_piece;
  int32_t words = 0;
};

// Turns text into pieces, and remembers each word's, since most words recur. One for each thread.
class Encoder {
 public:
  explicit Encoder(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {}

  Pieces encode_normalised(std::string_view normalised);
  Sentence encode(std::string_view text);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Vocabulary vocabulary_;
  std::unordered_map<std::string, Pieces, Hash, std::equal_to<>> known_;
};

}  // namespace qestrel
