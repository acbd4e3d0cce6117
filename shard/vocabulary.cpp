#include "shard/vocabulary.h"

#include <sentencepiece_processor.h>
#include <sentencepiece_trainer.h>

#include <unordered_map>

#include "shard/normalise.h"
#include "shard/unigram.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/staged.h"

namespace qestrel {

Vocabulary::Vocabulary(std::string bytes, const fs::path& origin)
    : bytes_(std::move(bytes)), model_(std::make_shared<sentencepiece::SentencePieceProcessor>()) {
  if (!model_->LoadFromSerializedProto(bytes_).ok()) {
    throw InputError("{} is not a SentencePiece model", origin.string());
  }
}

Vocabulary Vocabulary::load(const fs::path& path) { return {read_file(path), path}; }

Vocabulary Vocabulary::load_given(const fs::path& path) {
  Vocabulary vocabulary = load(path);
  Pieces by_word = vocabulary.encode("a");
  for (const int32_t piece : vocabulary.encode("b")) by_word.push_back(piece);
  bool is_sound = by_word == vocabulary.encode("a b");
  for (int32_t id = 0; id < vocabulary.size(); ++id) {
    constexpr std::string_view kSpace = "\u2581";
    const std::string& piece = vocabulary.model_->IdToPiece(id);
    const size_t letter = piece.find_first_not_of(kSpace);  // Runs of spaces never occur in normalised text
    if (letter != std::string::npos && piece.find(kSpace, letter) != std::string::npos) is_sound = false;
  }
  if (is_sound) return vocabulary;
  throw InputError(
      "{} has pieces that span words, or does not mark where a word begins; train it with SentencePiece's "
      "defaults for those, or leave out --vocab",
      path.string());
}

Vocabulary Vocabulary::load_tokeniser(const fs::path& path) {
  std::string bytes = read_file(path);
  const TokeniserFile file(bytes, path);
  Vocabulary vocabulary = file.word_piece ? Vocabulary() : Vocabulary(file.sentencepiece_model, path);
  vocabulary.file_name_ = TokeniserFile::kFileName;
  vocabulary.bytes_ = std::move(bytes);
  vocabulary.word_piece_ = file.word_piece;
  vocabulary.pair_pattern_ = file.pair_pattern;
  return vocabulary;
}

Vocabulary Vocabulary::load_stored(const fs::path& folder, std::string_view checksum, int normaliser,
                                   std::string_view name) {
  const fs::path path = folder / name;
  if (normaliser != kNormaliserVersion) {
    throw InputError("{} needs text normaliser version {}, and this Qestrel has version {}; upgrade Qestrel",
                     path.string(), normaliser, kNormaliserVersion);
  }
  if (file_checksum(path) != checksum) {
    throw InputError("{} is not the vocabulary that {} was made with: its checksum does not match",
                     path.string(), folder.string());
  }
  return name == kFileName ? load(path) : load_tokeniser(path);
}

Vocabulary Vocabulary::train(const std::map<std::string, int64_t>& word_counts, int64_t size) {
  std::vector<std::string> lines;
  lines.reserve(word_counts.size());
  for (const auto& [word, count] : word_counts) lines.push_back(fmt::format("{}\t{}", word, count));
  // The options are stored in the model, so a fixed thread count keeps its bytes the same everywhere.
  const std::unordered_map<std::string, std::string> options = {{"model_type", "bpe"},
                                                                {"input_format", "tsv"},
                                                                {"vocab_size", std::to_string(size)},
                                                                {"hard_vocab_limit", "false"},
                                                                {"character_coverage", "0.99999"},
                                                                {"normalization_rule_name", "identity"},
                                                                {"bos_id", "-1"},
                                                                {"eos_id", "-1"},
                                                                {"num_threads", "1"},
                                                                {"minloglevel", "2"}};
  std::string bytes;
  const auto status = sentencepiece::SentencePieceTrainer::Train(options, lines, &bytes);
  if (!status.ok()) {
    throw InputError("cannot learn {} pieces from this text; try a larger --vocab-size ({})", size,
                     status.message());
  }
  return {std::move(bytes), "the new vocabulary"};
}

void Vocabulary::save(const fs::path& folder) const { write_file(folder / file_name_, bytes_); }

int64_t Vocabulary::size() const { return word_piece_ ? word_piece_->size() : model_->GetPieceSize(); }

std::string Vocabulary::checksum() const { return to_hex(hash_text(bytes_)); }

Pieces Vocabulary::encode(std::string_view normalised) const {
  if (word_piece_) return word_piece_->encode(normalised);
  if (file_name_ == std::string_view(TokeniserFile::kFileName)) return likeliest_pieces(*model_, normalised);
  Pieces pieces;
  const auto status = model_->Encode(normalised, &pieces);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  return pieces;
}

std::string Vocabulary::decode(const Pieces& pieces) const { return model_->DecodeIds(pieces); }

int32_t Vocabulary::unknown() const { return model_->unk_id(); }

}  // namespace qestrel
