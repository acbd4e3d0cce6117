#include "trainer/infer/verdict_files.h"

#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "support/text.h"

namespace qestrel {
namespace {

std::string csv_cell(std::string_view text) {
  return '"' + boost::replace_all_copy(spreadsheet_text(text), "\"", "\"\"") + '"';
}

}  // namespace

VerdictFiles::VerdictFiles(const VerdictOptions& options, const Verdicts& verdicts)
    : options_(options), verdicts_(verdicts) {
  if (!options.tags.empty()) tags_.emplace(options.tags);
  if (!options.source_tags.empty()) source_tags_.emplace(options.source_tags);
  if (!options.review.empty()) review_.emplace(options.review);
  if (!options.submission.empty()) submission_.emplace(options.submission);
}

void VerdictFiles::add(const std::vector<SegmentPair>& pairs, const std::vector<Estimate>& estimates) {
  std::string tag_lines;
  std::string source_tag_lines;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto& [source, translation] = pairs[i];
    const double score = estimates[i].score;
    const ByKind<Tags> tags = verdicts_.tags(estimates[i]);
    if (tags_) tag_lines += tags_line(tags[kWords], tags[kGaps]) + '\n';
    if (source_tags_) source_tag_lines += tags_line(tags[kSourceWords]) + '\n';
    if (submission_) scores_.push_back(score);
    if (!review_ || !verdicts_.needs_review(pairs[i], score)) continue;
    const std::string shown =
        verdicts_.kinds()[kWords] ? verdicts_.shown(pairs[i], estimates[i], /*colour=*/false) : "";
    to_review_.push_back(
        {score, fmt::format("{},{:.6f},{},{},{},{}\n", source.line, score, csv_cell(source.text),
                            csv_cell(translation.text), csv_cell(shown), verdicts_.suspicion(pairs[i]))});
  }
  if (tags_) tags_->write(tag_lines);
  if (source_tags_) source_tags_->write(source_tag_lines);
}

// Without the byte-order mark, Excel would take the text for Latin-1.
std::string VerdictFiles::review_table() {
  std::ranges::stable_sort(to_review_,
                           [&](const Row& a, const Row& b) { return verdicts_.is_worse(a.score, b.score); });
  std::string text = "\uFEFFline,score,source,translation,bad words,also\n";
  for (const Row& row : to_review_) text += row.cells;
  return text;
}

// Rank 1 is the best translation.
std::string VerdictFiles::submission_table() const {
  std::vector<size_t> order(scores_.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order,
                           [&](size_t a, size_t b) { return verdicts_.is_worse(scores_[b], scores_[a]); });
  std::vector<size_t> ranks(order.size());
  for (size_t rank = 0; const size_t segment : order) ranks[segment] = ++rank;
  const std::string method = with_plain_spaces(options_.submission.stem().string());
  std::string text;
  for (size_t i = 0; i < ranks.size(); ++i)
    text += fmt::format("{}\t{}\t{:.6f}\t{}\n", method, i + 1, scores_[i], ranks[i]);
  return text;
}

void VerdictFiles::commit() {
  if (review_) review_->write(review_table());
  if (submission_) submission_->write(submission_table());
  for (std::optional<OutputFile>* file : {&tags_, &source_tags_, &review_, &submission_}) {
    if (*file) (*file)->commit();
  }
}

}  // namespace qestrel
