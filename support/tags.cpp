#include "support/tags.h"

#include "support/error.h"
#include "support/lines.h"
#include "support/text.h"

namespace qestrel {
namespace {

bool is_bad(std::string_view word) { return word == "1" || lower_ascii(word) == "bad"; }

}  // namespace

bool is_tag(std::string_view word) { return word == "0" || lower_ascii(word) == "ok" || is_bad(word); }

Tags parse_tags(const Field& line) {
  const std::string text = line.text();
  Tags tags;
  for (const std::string_view word : split(text)) {
    if (!is_tag(word)) throw InputError("{}: {} is not a tag (OK, BAD, 0 or 1)", line.where(), excerpt(word));
    tags.push_back(int8_t(is_bad(word)));
  }
  return tags;
}

Tags parse_source_tags(const Field& line, size_t words) {
  Tags tags = parse_tags(line);
  if (tags.size() != words)
    throw InputError("{}: {} tags for a source of {} words", line.where(), tags.size(), words);
  return tags;
}

ByKind<Tags> words_and_gaps(const Tags& line, size_t words, const std::string& where) {
  if (line.size() == words) return {line};
  if (line.size() != 2 * words + 1) {
    throw InputError("{}: {} tags for a translation of {} words; it needs {}, or {} with gaps", where,
                     line.size(), words, words, 2 * words + 1);
  }
  ByKind<Tags> tags;
  for (size_t i = 0; i < line.size(); ++i) tags[i % 2 == 0 ? kGaps : kWords].push_back(line[i]);
  return tags;
}

std::string tags_line(const Tags& words, const Tags& gaps) {
  std::string line;
  for (size_t i = 0; i <= words.size(); ++i) {
    for (const Tags* tags : {&gaps, &words}) {
      if (i < tags->size()) line += (*tags)[i] != 0 ? "BAD " : "OK ";
    }
  }
  if (!line.empty()) line.pop_back();
  return line;
}

}  // namespace qestrel
