#include "eval/post_edit.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "eval/ter.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/lines.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr int64_t kMaxWords = 4096;

// The word with composed accents, and that in lower case.
std::pair<std::string, std::string> spellings_of(std::string_view word) {
  std::pair<std::string, std::string> result;
  icu::StringByteSink composed(&result.first);
  icu::StringByteSink lower(&result.second);
  UErrorCode status = U_ZERO_ERROR;
  icu::Normalizer2::getNFCInstance(status)->normalizeUTF8(0, word, composed, nullptr, status);
  icu::CaseMap::utf8ToLower("", 0, result.first, lower, nullptr, status);
  if (U_FAILURE(status)) throw std::runtime_error(u_errorName(status));
  return result;
}

// Chinese, Japanese or Thai as it is written would be one word, and every edit of it an HTER of 1.
bool lacks_spaces(std::string_view text) {
  constexpr int kLongestWord = 24;
  if (std::ranges::none_of(text, [](unsigned char byte) { return byte >= 0xE0; })) return false;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  int unspaced = 0;
  for (size_t next = 0; next < text.size() && unspaced <= kLongestWord;) {
    int32_t code = 0;
    U8_NEXT_UNSAFE(bytes, next, code);
    const int32_t breaking = u_getIntPropertyValue(code, UCHAR_LINE_BREAK);
    if (u_isalpha(code) != 0 && (breaking == U_LB_IDEOGRAPHIC || breaking == U_LB_COMPLEX_CONTEXT))
      ++unspaced;
    if (u_isUWhiteSpace(code) != 0) unspaced = 0;
  }
  return unspaced > kLongestWord;
}

}  // namespace

void require_comparable(const Field& line) {
  line.require_text();
  if (lacks_spaces(line.bytes)) {
    throw InputError(
        "{}: HTER counts words, and this has no spaces between them; put some between its words "
        "or characters",
        line.where());
  }
  if (std::ssize(line.bytes) <= 2 * kMaxWords) return;
  if (const int64_t words = std::ssize(split(line.text())); words > kMaxWords) {
    throw InputError("{}: the segment has {} words and the limit is {}; split it into sentences",
                     line.where(), with_commas(words), with_commas(kMaxWords));
  }
}

PostEdit::Words::Words(std::string_view text) {
  const auto words = split(text);
  spellings.reserve(words.size());
  lower_cased.reserve(words.size());
  for (const std::string_view word : words) {
    if (std::ranges::all_of(word, [](unsigned char byte) { return byte < 0x80; })) {
      spellings.push_back(hash_text(word));
      lower_cased.push_back(hash_text(lower_ascii(word)));
    } else {
      const auto [composed, lower] = spellings_of(word);
      spellings.push_back(hash_text(composed));
      lower_cased.push_back(hash_text(lower));
    }
  }
}

PostEdit::PostEdit(std::string_view translation, std::string_view post_edit)
    : translation_(translation), post_edit_(post_edit) {}

WordIds PostEdit::ids_of(const Words& words) const {
  const std::vector<uint64_t>& known = post_edit_.lower_cased;
  WordIds ids(words.lower_cased.size());
  std::ranges::transform(words.lower_cased, ids.begin(),
                         [&](uint64_t word) { return std::ranges::find(known, word) - known.begin(); });
  return ids;
}

double PostEdit::hter() const {
  const auto length = double(std::max<size_t>(reference_.size(), 1));
  return std::min(count_edits(hypothesis_, reference_) / length, 1.0);
}

ByKind<Tags> PostEdit::tags() const {
  EditTable table(reference_);
  table.fill(hypothesis_);
  const Alignment alignment = table.align(hypothesis_);
  ByKind<Tags> tags = {alignment.hypothesis_errors, Tags(hypothesis_.size() + 1)};
  for (size_t j = 0; j < reference_.size(); ++j) {
    const size_t reach = alignment.reach[j];
    if (alignment.inserted[j] != 0) {
      tags[kGaps][reach] = 1;
    } else if (translation_.spellings[reach - 1] != post_edit_.spellings[j]) {
      tags[kWords][reach - 1] = 1;
    }
  }
  return tags;
}

}  // namespace qestrel
