#include "shard/clean_split.h"

#include "shard/normalise.h"
#include "shard/tokeniser.h"
#include "shard/word_sample.h"
#include "shard/writer.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr size_t kJobPairs = 4096;
constexpr size_t kWordMemory = 384 << 20;  // For all threads together

using Entries = std::span<const Spool::Entry>;

// A duplicate gets no pieces.
PackedPairs encode(Entries entries, Tokeniser& tokeniser) {
  PackedPairs pairs;
  for (const Spool::Entry& entry : entries) {
    if (!entry.duplicate) {
      tokeniser.append_normalised(entry.pair.source, pairs.source.pieces);
      tokeniser.append_normalised(entry.pair.target, pairs.target.pieces);
    }
    pairs.end_pair();
  }
  return pairs;
}

Fate fate_of(size_t source_pieces, size_t target_pieces, int64_t max_pieces) {
  if (source_pieces == 0 || target_pieces == 0) return Fate::kEmpty;
  return int64_t(std::max(source_pieces, target_pieces)) > max_pieces ? Fate::kTooLong : Fate::kKept;
}

}  // namespace

CleanSplit::CleanSplit(const fs::path& folder, std::string name, size_t threads, Tally& tally)
    : folder_(folder), name_(std::move(name)), threads_(threads), tally_(tally), spool_(folder / name_) {}

void CleanSplit::read(const Corpus& corpus, const SourceSet& excluded, const FilterOptions& options,
                      SourceSet* sources) {
  const uint32_t number = tally_.add_corpus(corpus.name, name_);
  CorpusFilter filter(corpus.name, options);
  DriftFinder& drift = drift_[number];
  int64_t pairs = 0;
  clean_corpus(corpus, excluded, threads_, [&](const RawPair& pair, Fate fate) {
    if (++pairs % 100'000 == 0)
      show_status(fmt::format("{} pairs of {}", with_commas(pairs), corpus.name.string()));
    if (sources != nullptr && is_text(pair.source)) sources->add(normalise(pair.source));
    if (corpus.by_position) drift.add(pair);
    if (!filter.passes(pair) && fate == Fate::kKept) fate = Fate::kScore;
    const uint64_t hash = hash_text(pair.target, hash_text(pair.source));
    const int64_t copies = fate == Fate::kKept ? filter.copies(hash) : 0;
    if (copies == 0) tally_.count(number, fate == Fate::kKept ? Fate::kSubsampled : fate, pair);
    // Each copy has a place of its own in the shuffle.
    for (int64_t copy = 0; copy < copies; ++copy)
      spool_.add({copy == 0 ? hash : mix(hash, copy), pair, number, uint16_t(copy)});
    spooled_ += copies;
  });
  filter.finish();
  drift.finish();
  for (const std::string& line : drift.report()) tell(fmt::format("{}: {}.", corpus.name.string(), line));
}

Vocabulary CleanSplit::learn_vocabulary(int64_t size) {
  if (spooled_ == 0) refuse_as_empty();
  show_status("Learning the vocabulary");
  return Vocabulary::train(sample_words(spool_), size);
}

Split CleanSplit::write(const Vocabulary& vocabulary, const Manifest& manifest, int64_t max_pieces) {
  ShardWriter writer(folder_, name_, manifest);
  ProgressBar bar(0, spooled_);
  int64_t done = 0;
  const auto conclude = [&](Entries entries, const PackedPairs& pairs) {
    for (size_t i = 0; const Spool::Entry& entry : entries) {
      const auto source = pairs.source[i];
      const auto target = pairs.target[i++];
      Fate fate = entry.duplicate ? Fate::kDuplicate : fate_of(source.size(), target.size(), max_pieces);
      if (drift_.at(entry.corpus).has_drifted(entry.pair.line)) fate = Fate::kDrifted;
      if (fate == Fate::kKept) writer.add(source, target);
      if (entry.copy == 0) tally_.count(entry.corpus, fate, entry.pair);
      if (entry.copy > 0 && fate == Fate::kKept) tally_.count(entry.corpus, Fate::kRepeated, entry.pair);
    }
    bar.draw(done += std::ssize(entries), "pairs");
  };
  std::vector<Tokeniser> tokenisers(threads_, Tokeniser(vocabulary, kWordMemory / threads_));
  OrderedJobs jobs(threads_);
  spool_.read([&](const std::shared_ptr<const Spool::Sorted>& sorted) {
    for (Entries rest = sorted->entries; !rest.empty();
         rest = rest.subspan(std::min(kJobPairs, rest.size()))) {
      jobs.add([&, sorted, entries = rest.first(std::min(kJobPairs, rest.size()))](size_t slot) {
        return [&, sorted, entries, pairs = encode(entries, tokenisers[slot])] { conclude(entries, pairs); };
      });
    }
    return true;
  });
  jobs.finish();
  Split split = writer.finish();
  if (!drift_.empty() && split.pairs == 0) refuse_as_empty();
  return split;
}

void CleanSplit::refuse_as_empty() const {
  throw InputError("no {} pair is left after cleaning:\n{}", name_, tally_.table(name_));
}

}  // namespace qestrel
