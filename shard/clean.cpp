#include "shard/clean.h"

#include <algorithm>
#include <utility>

#include "shard/normalise.h"
#include "support/encoding.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr size_t kMaxSentenceBytes = 1 << 16;
constexpr size_t kBatchBytes = 1 << 20;

// Neighbouring pairs, with their text in one buffer.
struct Batch {
  struct Row {
    size_t source_end;
    size_t target_end;
    int64_t line;
    Fate fate;
  };

  void add(const RawPair& pair, Fate fate, void (*append)(std::string_view, std::string&)) {
    append(pair.source, text);
    const size_t source_end = text.size();
    append(pair.target, text);
    rows.push_back({source_end, text.size(), pair.line, fate});
  }

  RawPair operator[](size_t i) const {
    const size_t start = i == 0 ? 0 : rows[i - 1].target_end;
    const std::string_view all = text;
    return {all.substr(start, rows[i].source_end - start),
            all.substr(rows[i].source_end, rows[i].target_end - rows[i].source_end), rows[i].line};
  }

  std::string text;
  std::vector<Row> rows;
};

void append_raw(std::string_view bytes, std::string& text) { text += bytes.substr(0, kMaxSentenceBytes + 1); }

// The slack spares short pairs, such as "Undo" and "Rückgängig machen".
bool is_extreme(size_t one, size_t other) {
  constexpr size_t kSlack = 15;
  return std::max(one, other) + kSlack > 3 * (std::min(one, other) + kSlack);
}

// Beside English, Chinese is as long in bytes, and Tamil in characters.
bool has_extreme_ratio(const RawPair& pair) {
  return is_extreme(pair.source.size(), pair.target.size()) &&
         is_extreme(count_characters(pair.source), count_characters(pair.target));
}

Fate fate_of_bytes(const RawPair& pair, Fate so_far) {
  if (std::max(pair.source.size(), pair.target.size()) > kMaxSentenceBytes) return Fate::kTooLong;
  return is_text(pair.source) && is_text(pair.target) ? so_far : Fate::kInvalid;
}

Fate fate_of_normalised(const RawPair& pair, const SourceSet& excluded) {
  if (pair.source.empty() || pair.target.empty()) return Fate::kEmpty;
  if (pair.source == pair.target) return Fate::kCopy;
  if (has_extreme_ratio(pair)) return Fate::kRatio;
  return excluded.contains(pair.source) ? Fate::kExcluded : Fate::kKept;
}

Batch judged(const Batch& raw, const SourceSet& excluded) {
  Batch clean;
  clean.text.reserve(raw.text.size() * 5 / 4);
  clean.rows.reserve(raw.rows.size());
  for (size_t i = 0; i < raw.rows.size(); ++i) {
    const Fate fate = fate_of_bytes(raw[i], raw.rows[i].fate);
    clean.add(raw[i], fate, fate == Fate::kKept ? append_normalised : append_raw);
    if (fate == Fate::kKept) clean.rows[i].fate = fate_of_normalised(clean[i], excluded);
  }
  return clean;
}

// A few bad lines are noise. More mean that the whole file has another encoding.
class EncodingCheck {
 public:
  explicit EncodingCheck(const Corpus& corpus) : corpus_(corpus) {}

  void count(const RawPair& pair, Fate fate) {
    ++pairs_;
    if (fate != Fate::kInvalid) return;
    if (invalid_++ == 0) {
      first_line_ = pair.line;
      first_file_ = is_text(pair.source) ? &corpus_.files.back() : &corpus_.files.front();
    }
    if (invalid_ > 10'000 && invalid_ * 4 > pairs_) finish();  // No need to read on
  }

  void finish() const {
    if (invalid_ * 100 <= pairs_) return;
    throw InputError("{}, line {}, and {} of {} pairs in all: {}", first_file_->path.string(), first_line_,
                     with_commas(invalid_), with_commas(pairs_), not_text(first_file_->encoding));
  }

 private:
  const Corpus& corpus_;
  int64_t pairs_ = 0;
  int64_t invalid_ = 0;
  int64_t first_line_ = 0;
  const TextFile* first_file_ = &corpus_.files.front();
};

}  // namespace

void read_as_written(const Corpus& corpus, const std::function<void(const RawPair&, bool)>& visit) {
  EncodingCheck encoding(corpus);
  corpus.read([&](const RawPair& pair) {
    const Fate fate = fate_of_bytes(pair, pair.whole ? Fate::kKept : Fate::kIncomplete);
    encoding.count(pair, fate);
    visit(pair, fate == Fate::kKept);
  });
  encoding.finish();
}

void clean_corpus(const Corpus& corpus, const SourceSet& excluded, size_t threads,
                  const CleanVisitor& visit) {
  EncodingCheck encoding(corpus);
  const auto conclude = [&](const Batch& clean) {
    for (size_t i = 0; i < clean.rows.size(); ++i) {
      encoding.count(clean[i], clean.rows[i].fate);
      visit(clean[i], clean.rows[i].fate);
    }
  };
  OrderedJobs jobs(threads);
  Batch batch;
  const auto submit = [&] {
    jobs.add([&, raw = std::exchange(batch, {})](size_t /*slot*/) {
      return [&, clean = judged(raw, excluded)] { conclude(clean); };
    });
  };
  corpus.read([&](const RawPair& pair) {
    batch.add(pair, pair.whole ? Fate::kKept : Fate::kIncomplete, append_raw);
    if (batch.text.size() + batch.rows.size() * sizeof(Batch::Row) <= kBatchBytes) return;
    submit();
    batch.text.reserve(kBatchBytes + 2 * kMaxSentenceBytes + 2);
  });
  submit();
  jobs.finish();
  encoding.finish();
}

}  // namespace qestrel
