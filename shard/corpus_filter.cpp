#include "shard/corpus_filter.h"

#include <cmath>

#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace qestrel {

void FilterOptions::require_sound(const std::vector<fs::path>& corpora) const {
  for (const PerInput* option : {&weight, &scores, &min_score, &max_score}) option->require_among(corpora);
  if (scores.names("") && corpora.size() > 1)
    throw InputError("with several corpora, say whose scores they are: --scores CORPUS FILE");
  for (const fs::path& corpus : corpora) {
    const bool scored = !scores.of(corpus).empty();
    if (scored && min_score.of(corpus).empty() && max_score.of(corpus).empty())
      throw InputError("--scores of {} needs a --max-score or a --min-score", corpus.string());
    if (!scored && (min_score.names(corpus) || max_score.names(corpus)))
      throw InputError("a limit on the scores of {} needs its --scores", corpus.string());
  }
  if (scores.all().empty() && !(min_score.all().empty() && max_score.all().empty()))
    throw InputError("--max-score and --min-score need --scores");
}

CorpusFilter::CorpusFilter(const fs::path& corpus, const FilterOptions& options)
    : corpus_(corpus),
      weight_(options.weight.number_of(corpus).value_or(1)),
      least_(options.min_score.number_of(corpus).value_or(-INFINITY)),
      most_(options.max_score.number_of(corpus).value_or(INFINITY)) {
  for (const std::string& file : options.scores.of(corpus)) scores_.emplace(std::vector{TextFile(file)});
}

bool CorpusFilter::passes(const RawPair& pair) {
  if (!scores_) return true;
  ++pairs_;
  if (!pair.source.empty() || !pair.target.empty()) filled_pairs_ = pairs_;
  if (scores_read_ + 1 < pairs_ || !scores_->next_filled()) return false;
  ++scores_read_;
  const double score = (*scores_)[0].field().number();
  return score >= least_ && score <= most_;
}

void CorpusFilter::finish() {
  if (!scores_) return;
  while (scores_read_ >= pairs_ && scores_->next_filled()) ++scores_read_;
  if (scores_read_ >= filled_pairs_ && scores_read_ <= pairs_) return;
  throw InputError("{} has {} scores but {} has {} pairs", (*scores_)[0].file().path.string(),
                   with_commas(scores_read_), corpus_.string(), with_commas(pairs_));
}

int64_t CorpusFilter::copies(uint64_t hash) const {
  const double lot = double(mix(hash, 0) >> 11) * 0x1p-53;
  return int64_t(weight_) + (lot < weight_ - std::floor(weight_) ? 1 : 0);
}

}  // namespace qestrel
