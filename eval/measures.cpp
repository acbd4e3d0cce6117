#include "eval/measures.h"

#include "eval/tag_metrics.h"

namespace qestrel {
namespace {

using Sample = std::span<const size_t>;

Scores sampled(const Scores& scores, Sample sample) {
  Scores result;
  for (const size_t segment : sample) {
    result.values.push_back(scores.values[segment]);
    if (!scores.ranks.empty()) result.ranks.push_back(scores.ranks[segment]);
  }
  return result;
}

std::optional<double> coverage(const Scores& gold, const SystemResult& system, Sample sample) {
  if (system.labels.intervals.empty()) return std::nullopt;
  const auto held = std::ranges::count_if(
      sample, [&](size_t segment) { return system.labels.intervals[segment].holds(gold.values[segment]); });
  return double(held) / double(sample.size());
}

// The line of an empty translation may leave out its gap in any file.
bool has_kind(const Labels& labels, TagKind kind) {
  const auto lacks = [&](const ByKind<Tags>& tags) { return tags[kind].empty() && !tags[kWords].empty(); };
  return !labels.tags.empty() && std::ranges::none_of(labels.tags, lacks);
}

// For each segment; none if the system lacks these tags.
std::vector<Confusion> confusions(const Labels& gold, const Labels& predicted, TagKind kind) {
  std::vector<Confusion> counts(has_kind(predicted, kind) ? gold.tags.size() : 0);
  for (size_t i = 0; i < counts.size(); ++i) {
    if (!predicted.tags[i][kind].empty())
      counts[i] = Confusion::of(gold.tags[i][kind], predicted.tags[i][kind]);
  }
  return counts;
}

Figures tag_figures(const std::vector<Confusion>& counts, Sample sample) {
  if (counts.empty()) return Figures(4);
  Confusion sum;
  for (const size_t segment : sample) sum += counts[segment];
  return {sum.f1_mult(), sum.mcc(), sum.f1_bad(), sum.f1_ok()};
}

}  // namespace

Measures::Measures(const Evaluation& evaluation, Convention convention)
    : gold_(evaluation.gold), convention_(convention) {
  const auto some_system = [&](const auto& has) {
    return std::ranges::any_of(evaluation.systems, has, &SystemResult::labels);
  };
  coverage_ = some_system([](const Labels& labels) { return !labels.intervals.empty(); });
  for (const TagKind kind : {kWords, kGaps}) {
    if (has_kind(gold_, kind) && some_system([&](const Labels& labels) { return has_kind(labels, kind); }))
      kinds_.push_back(kind);
  }
}

std::vector<MetricName> Measures::metrics() const {
  std::vector<MetricName> metrics;
  if (!gold_.scores.values.empty()) {
    metrics = {{"pearson", "Pearson"},
               {"spearman", "Spearman"},
               {"mae", "MAE"},
               {"rmse", "RMSE"},
               {"delta_avg", "DeltaAvg", 2}};
  }
  if (coverage_) metrics.push_back({"coverage", "coverage"});
  for (const TagKind kind : kinds_) {
    for (const MetricName& metric :
         {MetricName{"f1_mult", "F1-mult"}, {"mcc", "MCC"}, {"f1_bad", "F1-BAD"}, {"f1_ok", "F1-OK"}})
      metrics.push_back(kind == kGaps ? MetricName{"gap_" + metric.key, "gap " + metric.title} : metric);
  }
  return metrics;
}

Measure Measures::of(const SystemResult& system) const {
  std::vector<std::vector<Confusion>> counts(kinds_.size());
  std::ranges::transform(kinds_, counts.begin(),
                         [&](TagKind kind) { return confusions(gold_, system.labels, kind); });
  return [this, &system, counts = std::move(counts)](Sample sample) {
    Figures figures;
    if (!gold_.scores.values.empty()) {
      const Metrics found =
          evaluate(sampled(gold_.scores, sample), sampled(system.labels.scores, sample), convention_);
      figures = {found.pearson, found.spearman, found.mae, found.rmse, found.delta_avg};
    }
    if (coverage_) figures.push_back(coverage(gold_.scores, system, sample));
    for (const std::vector<Confusion>& kind : counts) figures.append_range(tag_figures(kind, sample));
    return figures;
  };
}

}  // namespace qestrel
