#include "trainer/infer/marked_text.h"

#include <algorithm>

#include "support/text.h"

namespace qestrel {
namespace {

std::string harmless(std::string_view word) {
  std::string shown;
  for (size_t i = 0; i < word.size(); ++i) {
    const auto byte = uint8_t(word[i]);
    const bool second_set = byte == 0xC2 && uint8_t(word[i + 1]) < 0xA0;  // U+0080 to U+009F
    shown += byte < 0x20 || byte == 0x7F || second_set ? "\uFFFD" : word.substr(i, 1);
    i += size_t(second_set);
  }
  return shown;
}

}  // namespace

std::vector<Span> word_spans(std::string_view text) {
  std::vector<Span> spans;
  Span last = {text.substr(0, 0)};
  for (const std::string_view word : split(text)) {
    const int64_t start = last.end + (word.begin() - last.text.end());  // Spaces have one byte
    spans.push_back(last = {word, start, start + count_characters(word)});
  }
  return spans;
}

std::vector<Span> gap_spans(const std::vector<Span>& words) {
  std::vector<Span> gaps = {{}};
  for (const Span& word : words) {
    gaps.back().end = word.start;
    gaps.push_back({"", word.end, word.end});
  }
  return gaps;
}

std::string marked(std::string_view translation, const ByKind<Tags>& tags, bool colour) {
  const auto words = split(translation);
  const auto in_red = [&](const std::string& text) {
    return colour ? "\033[1;31m" + text + "\033[0m" : text;
  };
  std::string line;
  for (size_t i = 0; i <= words.size(); ++i) {
    if (i < tags[kGaps].size() && tags[kGaps][i] != 0) line += in_red("[+]") + ' ';
    if (i == words.size()) break;
    const std::string word = harmless(words[i]);
    line += (tags[kWords][i] == 0 ? word : in_red(colour ? word : '[' + word + ']')) + ' ';
  }
  return std::string(trim(line));
}

}  // namespace qestrel
