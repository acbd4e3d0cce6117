#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "shard/pair.h"
#include "support/stored.h"

namespace qestrel {

// BERT's tokeniser, for text from normalise(), whose punctuation stands apart already.
class WordPiece {
 public:
  // The "model" and "normalizer" of a Hugging Face tokenizer.json.
  WordPiece(const nlohmann::json& model, const nlohmann::json& normaliser);

  int64_t size() const { return size_; }
  Pieces encode(std::string_view normalised) const;

 private:
  std::string cleaned(std::string_view text) const;
  void add_word(std::string_view word, Pieces& pieces) const;

  std::unordered_map<std::string, int32_t> ids_;
  int64_t size_ = 0;
  int32_t unknown_;
  std::string continuation_;  // Stands before each piece but a word's first
  int64_t longest_word_;      // In characters
  bool clean_;
  bool split_ideographs_;
  bool lower_case_;
  bool strip_accents_;
};

}  // namespace qestrel
