#include "shard/word_piece.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>

#include "support/text.h"

namespace qestrel {
namespace {

// The blocks that BERT takes for Chinese, whose characters are each a word.
bool is_ideograph(int32_t code) {
  static constexpr auto kBlocks = std::to_array<std::pair<int32_t, int32_t>>({{0x3400, 0x4DBF},
                                                                              {0x4E00, 0x9FFF},
                                                                              {0xF900, 0xFAFF},
                                                                              {0x20000, 0x2A6DF},
                                                                              {0x2A700, 0x2B81F},
                                                                              {0x2B920, 0x2CEAF},
                                                                              {0x2F800, 0x2FA1F}});
  return std::ranges::any_of(kBlocks,
                             [=](auto block) { return code >= block.first && code <= block.second; });
}

bool is_control(int32_t code) { return code == 0xFFFD || (U_GET_GC_MASK(code) & U_GC_C_MASK) != 0; }

icu::UnicodeString decomposed(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfd = icu::Normalizer2::getNFDInstance(status);
  if (U_FAILURE(status)) throw std::runtime_error(u_errorName(status));
  return nfd->normalize(text, status);
}

}  // namespace

WordPiece::WordPiece(const nlohmann::json& model, const nlohmann::json& normaliser)
    : ids_(model.at("vocab")),
      unknown_(model.at("vocab").at(model.at("unk_token").get<std::string>())),
      continuation_(model.at("continuing_subword_prefix")),
      longest_word_(model.at("max_input_chars_per_word")),
      clean_(normaliser.at("clean_text")),
      split_ideographs_(normaliser.at("handle_chinese_chars")),
      lower_case_(normaliser.at("lowercase")),
      strip_accents_(normaliser.at("strip_accents").is_null() ? lower_case_
                                                              : normaliser.at("strip_accents").get<bool>()) {
  for (const auto& [piece, id] : ids_) size_ = std::max<int64_t>(size_, int64_t(uint32_t(id)) + 1);
}

std::string WordPiece::cleaned(std::string_view text) const {
  icu::UnicodeString given = icu::UnicodeString::fromUTF8(text);
  if (strip_accents_) given = decomposed(given);
  icu::UnicodeString kept;
  for (int32_t i = 0; i < given.length(); i = given.moveIndex32(i, 1)) {
    const UChar32 code = given.char32At(i);
    if ((clean_ && is_control(code)) || (strip_accents_ && u_charType(code) == U_NON_SPACING_MARK)) continue;
    const icu::UnicodeString gap = split_ideographs_ && is_ideograph(code) ? " " : "";
    kept.append(gap).append(lower_case_ ? u_tolower(code) : code).append(gap);
  }
  std::string result;
  kept.toUTF8String(result);
  return result;
}

// The longest piece that fits, from left to right. A word with a part that none fits is unknown as a whole.
void WordPiece::add_word(std::string_view word, Pieces& pieces) const {
  const size_t before = pieces.size();
  bool known = icu::UnicodeString::fromUTF8(word).countChar32() <= longest_word_;
  while (known && !word.empty()) {
    std::string piece = (pieces.size() > before ? continuation_ : "") + std::string(word);
    size_t length = word.size();
    for (; length > 0 && !ids_.contains(piece); --length) piece.pop_back();
    known = length > 0;
    if (known) pieces.push_back(ids_.at(piece));
    word.remove_prefix(length);
  }
  if (known) return;
  pieces.resize(before);
  pieces.push_back(unknown_);
}

Pieces WordPiece::encode(std::string_view normalised) const {
  Pieces pieces;
  const std::string text = cleaned(normalised);
  for (const std::string_view word : split(text, " ")) add_word(word, pieces);
  return pieces;
}

}  // namespace qestrel
