#include "eval/tag_metrics.h"

#include <cmath>
#include <numeric>

namespace qestrel {
namespace {

double f1(int64_t right, int64_t wrong) {
  return right == 0 ? 0 : 2 * double(right) / double(2 * right + wrong);
}

}  // namespace

Confusion Confusion::of(const Tags& gold, const Tags& predicted) {
  Confusion counts;
  for (size_t i = 0; i < gold.size(); ++i) {
    if (gold[i] != 0) {
      ++(predicted[i] != 0 ? counts.found : counts.missed);
    } else {
      ++(predicted[i] != 0 ? counts.false_alarms : counts.passed);
    }
  }
  return counts;
}

Confusion& Confusion::operator+=(const Confusion& other) {
  return *this = {found + other.found, missed + other.missed, false_alarms + other.false_alarms,
                  passed + other.passed};
}

double Confusion::f1_bad() const { return f1(found, missed + false_alarms); }
double Confusion::f1_ok() const { return f1(passed, missed + false_alarms); }

std::optional<double> Confusion::mcc() const {
  const double margins = double(found + missed) * double(found + false_alarms) * double(passed + missed) *
                         double(passed + false_alarms);
  if (margins == 0) return std::nullopt;
  return (double(found) * double(passed) - double(missed) * double(false_alarms)) / std::sqrt(margins);
}

Tags tags_at(const Probabilities& bad, double threshold) {
  Tags tags(bad.size());
  std::ranges::transform(bad, tags.begin(), [&](float probability) { return probability >= threshold; });
  return tags;
}

double best_threshold(const Probabilities& bad, const Tags& gold) {
  std::vector<size_t> order(bad.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, std::greater(), [&](size_t word) { return bad[word]; });
  Confusion counts = Confusion::of(gold, Tags(gold.size()));
  double best = 0;
  double threshold = 0.5;
  for (size_t i = 0; i + 1 < order.size(); ++i) {
    counts += gold[order[i]] != 0 ? Confusion{1, -1, 0, 0} : Confusion{0, 0, 1, -1};
    if (bad[order[i]] == bad[order[i + 1]] || counts.f1_mult() <= best) continue;
    best = counts.f1_mult();
    threshold = std::midpoint<double>(bad[order[i]], bad[order[i + 1]]);
  }
  return threshold;
}

PooledTags::PooledTags(const std::vector<Estimate>& estimates, const std::vector<ByKind<Tags>>& tags,
                       TagKind kind) {
  for (size_t i = 0; i < estimates.size(); ++i) {
    const Probabilities& own = estimates[i].bad[kind];
    if (own.size() != tags[i][kind].size()) continue;
    bad.append_range(own);
    gold.append_range(tags[i][kind]);
  }
}

}  // namespace qestrel
