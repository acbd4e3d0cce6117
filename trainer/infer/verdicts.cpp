#include "trainer/infer/verdicts.h"

#include <cmath>
#include <cstdlib>

#include "eval/tag_metrics.h"
#include "shard/normalise.h"
#include "shard/sources.h"
#include "support/text.h"
#include "trainer/infer/marked_text.h"

namespace qestrel {
namespace {

double rounded(double value) { return std::round(value * 1e6) / 1e6; }

// Sorted and without zeros, since languages order and pad a date's parts in their own ways.
std::string digits_of(std::string text) {
  std::erase_if(text, [](char byte) { return byte < '1' || byte > '9'; });
  std::ranges::sort(text);
  return text;
}

void require_tags(const StoredModel& model, TagKind kind, std::string_view what) {
  if (model.config.tags[kind]) return;
  throw InputError("{} has not learned tags for {}; fine-tune one on a set with {}", model.folder.string(),
                   kTagKindNames[kind], what);
}

}  // namespace

Verdicts::Verdicts(const VerdictOptions& options, const StoredModel& model, bool to_terminal)
    : options_(options), colour_(to_terminal && std::getenv("NO_COLOR") == nullptr) {
  if (options.json && options.show) throw InputError("give --json or --show, not both");
  options_.show |= to_terminal && !options.tags.empty() && !options.json;
  if (options.json && options.interval == 0) options_.interval = 0.9;
  const bool tagging = options_.show || !options.tags.empty();
  const bool lists = !options.review.empty() && model.is_calibrated();
  const LabelScale& scale = model.config.labels;
  tolerance_.higher_is_better = scale.higher_is_better;
  if (!tagging && !lists && options.source_tags.empty() && options_.interval == 0 && !options.triage) return;

  calibration_ = model.calibration();
  if (tagging) require_tags(model, kWords, "PREFIX.tags or PREFIX.pe");
  if (!options.source_tags.empty()) require_tags(model, kSourceWords, "PREFIX.source_tags");
  if (tagging || lists || options.json || !options.source_tags.empty()) kinds_ = model.config.tags;
  if (options_.interval > 0) intervals_.emplace(calibration_, scale, options_.interval);
  if (!options.triage) return;
  if (!Interval{scale.low, scale.high}.holds(*options.triage)) {
    throw InputError("--triage {} is not on the model's scale of labels, {:g} to {:g}", *options.triage,
                     scale.low, scale.high);
  }
  tolerance_.label = *options.triage;
  triage_ = last_safe_step(triage_curve(calibration_.points, tolerance_), options.error_rate);
}

std::string Verdicts::triage_summary() const {
  const std::string goal = fmt::format("at most {:g}% of them worse than {:g}, with about 90% confidence",
                                       100 * options_.error_rate, tolerance_.label);
  if (!triage_)
    return fmt::format("Every segment needs review: on dev, no threshold passes segments with {}.", goal);
  return fmt::format(
      "Scores of {:.6f} or better need no review. On dev they are {} of {} segments, with {} errors: {}.",
      triage_->threshold, with_commas(triage_->passed), with_commas(std::ssize(calibration_.points)),
      with_commas(triage_->errors), goal);
}

bool Verdicts::needs_review(const SegmentPair& pair, double score) const {
  return !triage_ || is_worse(score, triage_->threshold) || !suspicion(pair).empty();
}

std::string_view Verdicts::suspicion(const SegmentPair& pair) const {
  constexpr size_t kLongestName = 3;  // Words
  const std::string source = normalise(pair.source.text);
  const std::string translation = normalise(pair.translation.text);
  if (split(pair.source.text).size() > kLongestName && source_key(source) == source_key(translation))
    return "untranslated";
  const double ratio = length_ratio(source, translation);
  if (ratio < calibration_.least_ratio) return "too short";
  if (ratio > calibration_.most_ratio) return "too long";
  const std::string ours = digits_of(source);
  const std::string theirs = digits_of(translation);
  return ours.empty() || theirs.empty() || ours == theirs ? "" : "other numbers";
}

ByKind<Tags> Verdicts::tags(const Estimate& estimate) const {
  ByKind<Tags> tags;
  for (const TagKind kind : kTagKinds)
    tags[kind] = tags_at(estimate.bad[kind], calibration_.thresholds[kind]);
  return tags;
}

// Bad gaps are rare, so the threshold with the best F1-mult marks more good ones than a reader can use.
std::string Verdicts::shown(const SegmentPair& pair, const Estimate& estimate, bool colour) const {
  ByKind<Tags> found = tags(estimate);
  found[kGaps] = tags_at(estimate.bad[kGaps], std::max(calibration_.thresholds[kGaps], 0.5));
  return marked(pair.translation.text, found, colour);
}

std::string Verdicts::line(const SegmentPair& pair, const Estimate& estimate) const {
  if (options_.json) return json_line(pair, estimate);
  std::string line = fmt::format("{:.6f}", estimate.score);
  if (intervals_) {
    const auto [low, high] = intervals_->around(estimate.score, std::ssize(split(pair.translation.text)));
    line += fmt::format("\t{:.6f}\t{:.6f}", low, high);
  }
  if (options_.triage) line += needs_review(pair, estimate.score) ? "\treview" : "\tpass";
  if (options_.show) line += '\t' + shown(pair, estimate, colour_);
  return line;
}

std::string Verdicts::json_line(const SegmentPair& pair, const Estimate& estimate) const {
  Json line = {{"score", rounded(estimate.score)}};
  if (intervals_) {
    const auto [low, high] = intervals_->around(estimate.score, std::ssize(split(pair.translation.text)));
    line["interval"] = {rounded(low), rounded(high)};
  }
  if (options_.triage) line["review"] = needs_review(pair, estimate.score);
  const ByKind<Tags> found = tags(estimate);
  for (const TagKind kind : kTagKinds) {
    if (!kinds_[kind]) continue;
    const std::vector<Span> words = word_spans((kind == kSourceWords ? pair.source : pair.translation).text);
    Json& list = line[kTagKindNames[kind]] = Json::array();
    for (size_t i = 0; const Span& span : kind == kGaps ? gap_spans(words) : words) {
      Json& item = list.emplace_back();
      if (kind != kGaps) item["text"] = span.text;
      item["start"] = span.start;
      item["end"] = span.end;
      item["probability"] = rounded(estimate.bad[kind][i]);
      item["tag"] = tags_line({found[kind][i++]});
    }
  }
  return line.dump();
}

}  // namespace qestrel
