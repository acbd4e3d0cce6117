#pragma once

#include <memory>
#include <string>
#include <vector>

#include "shard/word_piece.h"

namespace qestrel {

// One step of the pattern by which an encoder joins two sentences, as in [CLS] A [SEP] B [SEP].
struct PairPart {
  enum class Kind : uint8_t { kMarker, kFirst, kSecond };

  Kind kind = Kind::kMarker;
  int32_t piece = 0;  // Of a marker
  int32_t type = 0;   // The row of the token-type table
};

// What a Hugging Face tokenizer.json describes: either of two kinds of tokeniser, and the pair's pattern.
struct TokeniserFile {
  static constexpr const char* kFileName = "tokenizer.json";

  // Throws InputError for any other kind, since that would give other ids than the encoder knows.
  TokeniserFile(const std::string& bytes, const fs::path& origin);

  std::shared_ptr<const WordPiece> word_piece;
  std::string sentencepiece_model;  // If `word_piece` is null
  std::vector<PairPart> pair_pattern;
};

}  // namespace qestrel
