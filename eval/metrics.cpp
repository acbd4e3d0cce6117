#include "eval/metrics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace qestrel {
namespace {

using Values = std::span<const double>;

double mean(Values values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / double(values.size());
}

bool is_constant(Values values) { return std::ranges::min(values) == std::ranges::max(values); }

std::optional<double> pearson(Values x, Values y) {
  if (is_constant(x) || is_constant(y)) return std::nullopt;
  const double mean_x = mean(x);
  const double mean_y = mean(y);
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    xy += (x[i] - mean_x) * (y[i] - mean_y);
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    yy += (y[i] - mean_y) * (y[i] - mean_y);
  }
  return std::clamp(xy / std::sqrt(xx) / std::sqrt(yy), -1.0, 1.0);
}

// The segments from the lowest value to the highest; ties stay in segment order.
std::vector<size_t> ascending(Values values) {
  std::vector<size_t> order(values.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](size_t segment) { return values[segment]; });
  return order;
}

Values ranking_key(const Scores& scores) { return scores.ranks.empty() ? scores.values : scores.ranks; }

std::vector<double> ranks(const Scores& scores, Convention convention) {
  const bool average_ties = convention == Convention::kStandard;
  const Values key = average_ties ? scores.values : ranking_key(scores);
  const auto order = ascending(key);
  std::vector<double> result(order.size());
  for (size_t first = 0, end = 0; first < order.size(); first = end) {
    ++end;
    while (average_ties && end < order.size() && key[order[end]] == key[order[first]]) ++end;
    for (size_t i = first; i < end; ++i) result[order[i]] = double(first + end + 1) / 2;
  }
  return result;
}

// How much lower the gold score of the top quantiles is than that of all, averaged over 2 to N/2 quantiles.
std::optional<double> delta_avg(Values gold, const Scores& predicted) {
  const size_t most = gold.size() / 2;
  if (most < 2 || is_constant(ranking_key(predicted))) return std::nullopt;
  std::vector<double> head_sum = {0};
  for (const size_t segment : ascending(ranking_key(predicted)))
    head_sum.push_back(head_sum.back() + gold[segment]);
  // Many numbers of quantiles share one quantile size, and each then adds one head to the last one's heads.
  double total = 0;
  double heads = 0;
  for (size_t quantiles = 2, size = 0, counted = 0; quantiles <= most; ++quantiles) {
    if (size != gold.size() / quantiles) {
      size = gold.size() / quantiles;
      heads = 0;
      counted = 0;
    }
    while (counted < quantiles - 1) {
      ++counted;
      heads += head_sum[counted * size] / double(counted * size);
    }
    total += heads / double(counted);
  }
  return 100 * (mean(gold) - total / double(most - 1));
}

double error_of(double gold, double predicted, Convention convention) {
  if (convention == Convention::kStandard) return std::abs(gold - predicted);
  // The wider type keeps the product exact, so this rounds as the script's printf does.
  const long double percent = std::abs(100 * gold - 100 * predicted);
  return double(std::nearbyint(percent * 100)) / 1e4;
}

}  // namespace

Metrics evaluate(const Scores& gold, const Scores& predicted, Convention convention) {
  Metrics metrics;
  metrics.pearson = pearson(gold.values, predicted.values);
  if (!is_constant(ranking_key(gold)) && !is_constant(ranking_key(predicted))) {
    metrics.spearman = pearson(ranks(gold, convention), ranks(predicted, convention));
  }
  const auto count = double(gold.values.size());
  for (size_t i = 0; i < gold.values.size(); ++i) {
    const double error = error_of(gold.values[i], predicted.values[i], convention);
    metrics.mae += error / count;
    metrics.rmse += error * error / count;
  }
  metrics.rmse = std::sqrt(metrics.rmse);
  metrics.delta_avg = delta_avg(gold.values, predicted);
  return metrics;
}

}  // namespace qestrel
