#include "support/text.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace qestrel {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n\f\v";
  const size_t first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpaces) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::array<bool, 256> separates = {};  // find_first_of would search the separators for each byte
  for (const char separator : separators) separates[uint8_t(separator)] = true;
  std::vector<std::string_view> parts;
  parts.reserve(std::min<size_t>(text.size() / 4, 64));  // A sentence's words
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && !separates[uint8_t(text[end])]) ++end;
    if (end > start) parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

bool is_text(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), int32_t(bytes.size()), &status);
  return status != U_INVALID_CHAR_FOUND && !bytes.contains('\0');
}

int64_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string with_plain_spaces(std::string_view text) {
  std::string line;
  line.reserve(text.size());
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  size_t copied = 0;
  for (size_t next = 0; next < text.size();) {
    const size_t start = next;
    int32_t code = 0;
    U8_NEXT(bytes, next, text.size(), code);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
    if ((code >= ' ' && code < 0x80) || u_isUWhiteSpace(code) == 0) continue;
    line.append(text, copied, start - copied) += ' ';
    copied = next;
  }
  return std::move(line.append(text, copied));
}

std::string spreadsheet_text(std::string_view text) {
  std::string cell(trim(with_plain_spaces(text)));
  std::ranges::replace_if(cell, [](char byte) { return uint8_t(byte) < ' '; }, '?');
  // A spreadsheet runs what begins as a formula does, and reads on past tabs after a quote.
  return cell.find_first_of("=+-@\"") == 0 ? '\'' + cell : cell;
}

std::string lower_ascii(std::string_view text) {
  std::string lower(text);
  for (char& byte : lower) byte = byte >= 'A' && byte <= 'Z' ? char(byte - 'A' + 'a') : byte;
  return lower;
}

std::optional<double> parse_number(std::string_view text) {
  std::string digits(trim(text));
  std::ranges::replace(digits, ',', '.');
  if (digits.starts_with('+')) digits.erase(0, 1);
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string with_commas(int64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string clock_time(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string excerpt(std::string_view text) { return fmt::format("{:?}", fmt::format("{:.40}", trim(text))); }

}  // namespace qestrel
