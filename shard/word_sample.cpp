#include "shard/word_sample.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "shard/words.h"
#include "support/hash.h"

namespace qestrel {
namespace {

constexpr int64_t kSamplePairs = 1'000'000;
constexpr size_t kMostCounted = 3'000'000;

// SentencePiece's time and memory follow the bytes of distinct words, and a word that is rare in a million
// pairs decides no piece.
constexpr size_t kMostWordBytes = 3 << 20;

using Counts = boost::unordered_flat_map<std::string, int64_t, WordHash, std::equal_to<>>;

// The spool is shuffled, so its first pairs are a fair sample.
Counts count_words(Spool& spool) {
  Counts counts;
  int64_t pairs = 0;
  size_t bytes = 0;
  const auto count = [&](std::string_view word) {
    auto found = counts.find(word);
    if (found == counts.end()) {
      found = counts.emplace(word, 0).first;
      bytes += word.size();
    }
    ++found->second;
  };
  spool.read([&](const auto& sorted) {
    for (const Spool::Entry& entry : sorted->entries) {
      if (entry.duplicate) continue;
      for_each_word(entry.pair.source, count);
      for_each_word(entry.pair.target, count);
      if (++pairs == kSamplePairs || counts.size() > kMostCounted || bytes > 32 * kMostCounted) return false;
    }
    return true;
  });
  return counts;
}

void for_each_character(std::string_view word, const auto& visit) {
  for (size_t start = 0, end = 1; end <= word.size(); ++end) {
    if (end < word.size() && (word[end] & 0xC0) == 0x80) continue;
    visit(word.substr(start, end - start));
    start = end;
  }
}

}  // namespace

std::map<std::string, int64_t> sample_words(Spool& spool) {
  const Counts counts = count_words(spool);
  std::vector<const Counts::value_type*> commonest;
  commonest.reserve(counts.size());
  for (const auto& word : counts) commonest.push_back(&word);
  std::ranges::sort(commonest, [](const auto* a, const auto* b) {
    if (a->second != b->second) return a->second > b->second;
    return std::pair(hash_text(a->first), std::string_view(a->first)) <
           std::pair(hash_text(b->first), std::string_view(b->first));
  });

  std::map<std::string, int64_t> words;
  std::set<std::string_view> characters;
  size_t bytes = 0;
  for (const auto* entry : commonest) {
    const auto& [word, count] = *entry;
    const bool fits = (bytes += word.size()) <= kMostWordBytes;
    if (fits) words.emplace(word, count);
    // A character that only the other words have still gets its piece.
    for_each_character(word, [&](std::string_view character) {
      if (fits) characters.insert(character);
      if (!fits && !characters.contains(character)) words[std::string(character)] += count;
    });
  }
  return words;
}

}  // namespace qestrel
