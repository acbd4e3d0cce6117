#include "shard/damage.h"

#include <algorithm>

#include "support/hash.h"
#include "support/text.h"

namespace qestrel {

Damaged damage(const TextPair& pair, const std::vector<TextPair>& others, uint64_t key) {
  uint64_t draws = 0;
  const auto below = [&](size_t limit) { return size_t(mix(key, draws++) % limit); };
  const auto wrong_word = [&] {
    const auto words = split(below(4) == 0 ? pair.source : others[below(others.size())].target);
    return words[below(words.size())];
  };
  Damaged result;
  const auto emit = [&](std::string_view word, bool bad) {
    const std::string_view space = result.tags.empty() ? "" : " ";
    result.translation.append(space).append(word);
    result.tags.append(space).append(bad ? "BAD" : "OK");
  };

  // A fifth of the sentences stay whole, and the rest get errors in up to 60% of their words.
  const size_t percent = below(5) == 0 ? 0 : below(60);
  const auto words = split(pair.target);
  size_t edits = 0;
  for (const std::string_view word : words) {
    const std::string_view wrong = below(100) < percent ? wrong_word() : word;
    if (wrong == word) {
      emit(word, false);
      continue;
    }
    ++edits;
    const size_t kind = below(6);
    const bool dropped = kind == 0 && !result.tags.empty();
    const bool inserted = kind == 1;
    if (!dropped) emit(wrong, true);
    if (inserted) emit(word, false);
  }
  result.hter = double(edits) / double(words.size());
  return result;
}

}  // namespace qestrel
