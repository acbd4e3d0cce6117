#include "shard/normalise.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <utility>

namespace qestrel {
namespace {

enum class Kind : uint8_t { kLetter, kMark, kSpace, kInvisible };

Kind kind_of(int32_t code) {
  if (code < 0x80) {
    if ((code >= '0' && code <= '9') || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z')) return Kind::kLetter;
    return code <= ' ' || code == 0x7F ? Kind::kSpace : Kind::kMark;
  }
  if (code == 0x200C || code == 0x200D)
    return Kind::kLetter;                   // Joiners are spelling in Persian and Indic scripts
  if (code == 0x2581) return Kind::kSpace;  // SentencePiece's own sign for a space
  const auto category = utf8proc_category(code);
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL) return Kind::kLetter;
  if (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC) return Kind::kSpace;
  return category == UTF8PROC_CATEGORY_CF ? Kind::kInvisible : Kind::kMark;
}

// Moses's punctuation normaliser does this to the QE sets, so raw text must follow.
std::string_view folded(int32_t code, std::string_view mark) {
  const auto among = [&](std::u32string_view marks) {
    return marks.find(char32_t(code)) != std::u32string_view::npos;
  };
  if (among(U"“”„«»")) return "\"";
  if (among(U"‘’‚´`")) return "'";
  if (among(U"‐‑–—")) return "-";
  return among(U"…") ? ". . ." : mark;
}

// Takes the first character off `text`, or the first of Moses's escapes; returns its code and its bytes.
std::pair<int32_t, std::string_view> take_character(std::string_view& text, bool unescape) {
  using Escape = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Escape, 9> kEscapes = {{{"&amp;", "&"},
                                                      {"&apos;", "'"},
                                                      {"&quot;", "\""},
                                                      {"&lt;", "<"},
                                                      {"&gt;", ">"},
                                                      {"&#91;", "["},
                                                      {"&#93;", "]"},
                                                      {"&#124;", "|"},
                                                      {"@-@", "-"}}};
  int32_t code = uint8_t(text.front());
  if (unescape && (code == '&' || code == '@')) {
    for (const auto& [escape, plain] : kEscapes) {
      if (!text.starts_with(escape)) continue;
      text.remove_prefix(escape.size());
      return {plain.front(), plain};
    }
  }
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto length = code < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &code);
  if (length < 0) throw std::invalid_argument("text to normalise is not UTF-8");
  const std::string_view character = text.substr(0, length);
  text.remove_prefix(length);
  return {code, character};
}

std::string composed(std::string_view text) {
  uint8_t* bytes = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &bytes,
                                   utf8proc_option_t(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (length < 0) throw std::invalid_argument(utf8proc_errmsg(length));
  return {reinterpret_cast<const char*>(bytes), size_t(length)};
}

}  // namespace

std::string normalise(std::string_view text) {
  // Text below U+0300, whose lead byte is 0xCC, is in NFC already.
  std::string nfc;
  if (std::ranges::any_of(text, [](char byte) { return uint8_t(byte) >= 0xCC; })) text = nfc = composed(text);

  std::string tokens;
  tokens.reserve(text.size() + text.size() / 4);
  for (bool in_word = false; !text.empty();) {
    const auto [code, character] = take_character(text, true);
    const Kind kind = kind_of(code);
    if (kind == Kind::kInvisible) continue;
    if (kind != Kind::kSpace) {
      if (!tokens.empty() && (!in_word || kind != Kind::kLetter)) tokens += ' ';
      tokens += kind == Kind::kMark ? folded(code, character) : character;
    }
    in_word = kind == Kind::kLetter;
  }
  return tokens;
}

std::string letters_and_digits(std::string_view normalised) {
  std::string kept;
  while (!normalised.empty()) {
    const int32_t code = take_character(normalised, false).first;
    if (kind_of(code) != Kind::kLetter) continue;
    std::array<uint8_t, 4> bytes{};
    kept.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(utf8proc_tolower(code), bytes.data()));
  }
  return kept;
}

}  // namespace qestrel
