#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "shard/pair.h"
#include "shard/tokeniser_file.h"
#include "support/files.h"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace qestrel {

// A SentencePiece model for both languages, or a pretrained encoder's tokeniser.
class Vocabulary {
 public:
  static constexpr const char* kFileName = "vocab.model";

  static Vocabulary load(const fs::path& path);
  static Vocabulary load_tokeniser(const fs::path& path);  // A Hugging Face tokenizer.json

  // A user's own model. Refuses one whose pieces of a sentence are not those of its words, one after another.
  static Vocabulary load_given(const fs::path& path);

  // The vocabulary in a folder of shards or of a model, which must be the one that the folder was made with.
  static Vocabulary load_stored(const fs::path& folder, std::string_view checksum, int normaliser,
                                std::string_view name = kFileName);

  // Learns BPE from normalised words. Little text may give fewer pieces than `size`.
  static Vocabulary train(const std::map<std::string, int64_t>& word_counts, int64_t size);

  void save(const fs::path& folder) const;

  int64_t size() const;
  std::string checksum() const;
  Pieces encode(std::string_view normalised) const;

  // These two are for a vocabulary that Qestrel has learned.
  std::string decode(const Pieces& pieces) const;  // To normalised text
  int32_t unknown() const;

  const std::vector<PairPart>& pair_pattern() const { return pair_pattern_; }  // Of a pretrained encoder

 private:
  Vocabulary() = default;
  Vocabulary(std::string bytes, const fs::path& origin);

  const char* file_name_ = kFileName;
  std::string bytes_;
  std::shared_ptr<sentencepiece::SentencePieceProcessor> model_;
  std::shared_ptr<const WordPiece> word_piece_;  // In place of `model_`
  std::vector<PairPart> pair_pattern_;
};

}  // namespace qestrel
