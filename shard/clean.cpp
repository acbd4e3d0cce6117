#include "shard/clean.h"

#include <algorithm>

#include "shard/normalise.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/lines.h"
#include "support/parallel.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr size_t kMaxSentenceBytes = 1 << 16;

// The slack spares short pairs, such as "Undo" and "Rückgängig machen". Bytes, unlike characters,
// are comparable between Chinese and English too.
bool has_extreme_ratio(const TextPair& pair) {
  constexpr size_t kSlack = 15;
  const auto [shorter, longer] = std::minmax({pair.source.size(), pair.target.size()});
  return longer + kSlack > 3 * (shorter + kSlack);
}

// Normalises the pair in place.
Fate judge(TextPair& pair, const Exclusions& excluded) {
  if (std::max(pair.source.size(), pair.target.size()) > kMaxSentenceBytes) return Fate::kTooLong;
  if (!is_text(pair.source) || !is_text(pair.target)) return Fate::kInvalid;
  pair = {normalise(pair.source), normalise(pair.target)};
  if (pair.source.empty() || pair.target.empty()) return Fate::kEmpty;
  if (pair.source == pair.target) return Fate::kCopy;
  if (has_extreme_ratio(pair)) return Fate::kRatio;
  return excluded.contains(pair.source) ? Fate::kExcluded : Fate::kKept;
}

}  // namespace

void Exclusions::add(std::string_view normalised) {
  const std::string key = letters_and_digits(normalised);
  if (!key.empty()) keys_.insert(hash_text(key));
}

void Exclusions::add_lines_of(const fs::path& path) {
  for (LineReader reader(path); reader.next();) add(normalise(reader.text()));
}

bool Exclusions::contains(std::string_view normalised) const {
  return !keys_.empty() && keys_.contains(hash_text(letters_and_digits(normalised)));
}

Tally clean_corpus(const Corpus& corpus, const Exclusions& excluded, int threads,
                   const std::function<void(const TextPair&)>& keep) {
  Tally tally{corpus.name};
  int64_t judged = 0;
  int64_t first_invalid = 0;
  std::vector<TextPair> waiting;
  size_t waiting_bytes = 0;

  const auto judge_waiting = [&] {
    std::vector<Fate> fates(waiting.size());
    parallel_for(waiting.size(), threads, [&](size_t i, int) { fates[i] = judge(waiting[i], excluded); });
    for (size_t i = 0; i < waiting.size(); ++i) {
      ++judged;
      if (fates[i] == Fate::kInvalid && first_invalid == 0) first_invalid = judged;
      if (fates[i] == Fate::kKept) {
        keep(waiting[i]);
      } else {
        ++tally[fates[i]];
      }
    }
    waiting.clear();
    waiting_bytes = 0;
  };
  corpus.read([&](std::string_view source, std::string_view target) {
    waiting.push_back({std::string(source), std::string(target)});
    waiting_bytes += sizeof(TextPair) + source.size() + target.size();
    if (waiting_bytes > 4 << 20) judge_waiting();
  });
  judge_waiting();

  if (tally[Fate::kInvalid] * 100 > judged) {
    throw InputError(
        "{}: {} of {} pairs are not UTF-8 text, the first at line {}; convert the files with iconv",
        corpus.name, with_commas(tally[Fate::kInvalid]), with_commas(judged), first_invalid);
  }
  return tally;
}

}  // namespace qestrel
