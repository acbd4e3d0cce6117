#include "trainer/data/damage.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "support/hash.h"
#include "support/text.h"

namespace qestrel {
namespace {

using Words = std::vector<std::string_view>;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::string joined(const Words& words) { return fmt::to_string(fmt::join(words, " ")); }

class Damager {
 public:
  Damager(const TextPair& pair, const std::vector<TextPair>& others, uint64_t key)
      : pair_(pair), others_(others), key_(key) {}

  Damage choose(DamageMix weights) {
    if (std::ranges::none_of(pair_.target, is_digit)) weights[size_t(Damage::kNumbers)] = 0;
    std::partial_sum(weights.begin(), weights.end(), weights.begin());
    const double lot = weights.back() * double(below(1'000'000)) / 1e6;
    return weights.back() == 0 ? Damage::kNone
                               : Damage(std::ranges::upper_bound(weights, lot) - weights.begin());
  }

  std::string make(Damage kind) {
    switch (kind) {
      case Damage::kWords:
        return with_wrong_words();
      case Damage::kUntranslated:
        return untranslated();
      case Damage::kUnrelated:
        return others_[below(others_.size())].target;
      case Damage::kCutOff:
        return joined(head(words_, 25 + below(50)));
      case Damage::kRepeated:
        return repeated();
      case Damage::kNumbers:
        return with_other_numbers();
      default:
        return pair_.target;
    }
  }

 private:
  size_t below(size_t limit) { return size_t(mix(key_, draws_++) % limit); }
  int64_t place(size_t limit) { return int64_t(below(limit)); }

  static Words head(const Words& words, size_t percent) {
    return {words.begin(), words.begin() + std::max<int64_t>(int64_t(words.size() * percent / 100), 1)};
  }

  std::string_view wrong_word() {
    const Words words = split(below(4) == 0 ? pair_.source : others_[below(others_.size())].target);
    return words[below(words.size())];
  }

  // Replaces, drops or inserts up to 60% of the words, and now and then moves some.
  std::string with_wrong_words() {
    const size_t percent = below(60);
    Words result;
    for (const std::string_view word : words_) {
      if (below(100) >= percent) {
        result.push_back(word);
        continue;
      }
      const size_t kind = below(6);
      if (kind != 0 || result.empty()) result.push_back(wrong_word());
      if (kind == 1) result.push_back(word);
    }
    if (below(100) < percent) {
      std::array cuts = {place(result.size()), place(result.size()), place(result.size())};
      std::ranges::sort(cuts);
      std::rotate(result.begin() + cuts[0], result.begin() + cuts[1], result.begin() + cuts[2]);
    }
    return joined(result);
  }

  // All of it, or its end.
  std::string untranslated() {
    if (below(3) != 0) return pair_.source;
    const size_t percent = 20 + below(40);
    const Words source = split(pair_.source);
    Words result = head(words_, percent);
    result.insert(result.end(), source.begin() + int64_t(source.size() * percent / 100), source.end());
    return joined(result);
  }

  // All of it twice, or a few words over and over.
  std::string repeated() {
    if (below(3) == 0) return pair_.target + ' ' + pair_.target;
    const int64_t first = place(words_.size());
    const Words phrase(words_.begin() + first,
                       words_.begin() + std::min(first + 1 + place(4), std::ssize(words_)));
    Words result = words_;
    for (size_t times = 1 + below(6); times > 0; --times)
      result.insert(result.begin() + first, phrase.begin(), phrase.end());
    return joined(result);
  }

  // One digit at least.
  std::string with_other_numbers() {
    std::string text = pair_.target;
    const size_t sure = below(std::ranges::count_if(text, is_digit));
    for (size_t seen = 0; char& byte : text) {
      if (is_digit(byte) && (seen++ == sure || below(4) == 0))
        byte = char('0' + (byte - '0' + 1 + place(9)) % 10);
    }
    return text;
  }

  const TextPair& pair_;
  const std::vector<TextPair>& others_;
  Words words_ = split(pair_.target);
  uint64_t key_;
  uint64_t draws_ = 0;
};

}  // namespace

Damaged damage(const TextPair& pair, const std::vector<TextPair>& others, const DamageMix& kinds,
               uint64_t key) {
  Damager damager(pair, others, key);
  const Damage kind = damager.choose(kinds);
  return {kind, damager.make(kind)};
}

}  // namespace qestrel
