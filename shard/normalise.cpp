#include "shard/normalise.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace qestrel {
namespace {

enum class Kind : uint8_t { kLetter, kMark, kSpace, kInvisible };

constexpr Kind kind_of_ascii(int32_t code) {
  if ((code >= '0' && code <= '9') || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z')) return Kind::kLetter;
  return code <= ' ' || code == 0x7F ? Kind::kSpace : Kind::kMark;
}

Kind kind_of(int32_t code) {
  if (code < 0x80) return kind_of_ascii(code);
  // Joiners are spelling in Persian and Indic scripts.
  if (code == 0x200C || code == 0x200D) return Kind::kLetter;
  if (code == 0x2581) return Kind::kSpace;  // SentencePiece's own sign for a space
  const uint32_t category = U_GET_GC_MASK(code);
  if ((category & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK | U_GC_NL_MASK)) != 0) return Kind::kLetter;
  if ((category & (U_GC_Z_MASK | U_GC_CC_MASK)) != 0) return Kind::kSpace;
  return category == U_GC_CF_MASK ? Kind::kInvisible : Kind::kMark;
}

// Most bytes are ASCII, and with these a loop takes them without a branch on their kind.
struct ByteKind {
  uint8_t letter;
  uint8_t kept;
  uint8_t plain;  // A whole character that begins no escape
};

constexpr auto kByteKinds = [] {
  std::array<ByteKind, 256> kinds{};
  for (int byte = 0; byte < 0x80; ++byte) {
    kinds[byte] = {uint8_t(kind_of_ascii(byte) == Kind::kLetter),
                   uint8_t(kind_of_ascii(byte) != Kind::kSpace),
                   uint8_t(byte != '&' && byte != '@' && byte != '`')};
  }
  return kinds;
}();

// Moses's punctuation normaliser does this to the QE sets, so raw text must follow.
std::string_view folded(int32_t code, std::string_view mark) {
  const auto among = [&](std::u32string_view marks) { return marks.contains(char32_t(code)); };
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
  if (unescape && (text.front() == '&' || text.front() == '@')) {
    for (const auto& [escape, plain] : kEscapes) {
      if (!text.starts_with(escape)) continue;
      text.remove_prefix(escape.size());
      return {plain.front(), plain};
    }
  }
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  int32_t length = 0;
  int32_t code = 0;
  U8_NEXT(bytes, length, int32_t(text.size()), code);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
  if (code < 0) throw std::invalid_argument("text to normalise is not UTF-8");
  const std::string_view character = text.substr(0, length);
  text.remove_prefix(length);
  return {code, character};
}

// `text` itself if it is in NFC, and otherwise `buffer`.
std::string_view composed(std::string_view text, std::string& buffer) {
  uint8_t highest = 0;
  for (const char byte : text) highest = std::max(highest, uint8_t(byte));
  if (highest < 0xCC) return text;  // All below U+0300
  UErrorCode status = U_ZERO_ERROR;
  icu::StringByteSink sink(&buffer, int32_t(text.size()));
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  if (U_SUCCESS(status) != 0) nfc->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
  return buffer;
}

}  // namespace

void append_normalised(std::string_view text, std::string& tokens) {
  std::string buffer;
  text = composed(text, buffer);
  const size_t start = tokens.size();
  tokens.resize(start + 2 * text.size() + 1);  // At most a space for each byte
  char* out = tokens.data() + start;
  // Every token gets a space before it, and the first loses its own in the end.
  for (uint8_t in_word = 0; !text.empty();) {
    if (const ByteKind kind = kByteKinds[uint8_t(text.front())]; kind.plain != 0) {
      *out = ' ';
      out += kind.kept & ~(in_word & kind.letter);
      *out = text.front();
      out += kind.kept;
      in_word = kind.letter;
      text.remove_prefix(1);
      continue;
    }
    const auto [code, character] = take_character(text, true);
    const Kind kind = kind_of(code);
    if (kind == Kind::kInvisible) continue;
    if (kind != Kind::kSpace) {
      if (in_word == 0 || kind != Kind::kLetter) *out++ = ' ';
      out = std::ranges::copy(kind == Kind::kMark ? folded(code, character) : character, out).out;
    }
    in_word = uint8_t(kind == Kind::kLetter);
  }
  tokens.resize(out - tokens.data());
  tokens.erase(start, 1);
}

std::string normalise(std::string_view text) {
  std::string tokens;
  append_normalised(text, tokens);
  return tokens;
}

std::string letters_and_digits(std::string_view normalised) {
  std::string kept(2 * normalised.size() + 1, '\0');
  auto* out = reinterpret_cast<uint8_t*>(kept.data());
  int32_t length = 0;
  while (!normalised.empty()) {
    if (const auto byte = uint8_t(normalised.front()); byte < 0x80) {
      out[length] = byte | 0x20;
      length += kByteKinds[byte].letter;
      normalised.remove_prefix(1);
    } else if (const int32_t code = take_character(normalised, false).first; kind_of(code) == Kind::kLetter) {
      const int32_t lower = u_tolower(code);
      U8_APPEND_UNSAFE(out, length, lower);
    }
  }
  kept.resize(length);
  return kept;
}

}  // namespace qestrel
