#include "eval/intervals.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "eval/least_squares.h"

namespace qestrel {

Intervals::Intervals(const Calibration& calibration, const LabelScale& scale, double level) : scale_(scale) {
  std::vector<std::vector<double>> columns(traits(0, 0).size());
  std::vector<double> errors;
  for (const auto& [score, label, words] : calibration.points) {
    for (size_t i = 0; const double trait : traits(score, words)) columns[i++].push_back(trait);
    errors.push_back(std::abs(label - score));
  }
  weights_ = non_negative_fit(columns, errors);
  for (size_t i = 0; const auto& [score, label, words] : calibration.points)
    errors[i++] = (label - score) / usual_error(score, words);
  std::ranges::sort(errors);
  // A new error is as likely to fall into any of the n + 1 spaces around those of dev.
  const auto outside = size_t(double(errors.size() + 1) * (1 - level) / 2 + 1e-9);
  constexpr double kAny = std::numeric_limits<double>::infinity();
  errors_ =
      outside == 0 ? Interval{-kAny, kAny} : Interval{errors[outside - 1], errors[errors.size() - outside]};
}

std::array<double, 3> Intervals::traits(double score, int64_t words) const {
  const double badness = std::clamp((score - scale_.best()) / (scale_.worst() - scale_.best()), 0.0, 1.0);
  return {1, std::sqrt(badness), 1 / std::sqrt(double(std::max<int64_t>(words, 1)))};
}

double Intervals::usual_error(double score, int64_t words) const {
  const double least = 1e-3 * (scale_.high - scale_.low);
  return std::inner_product(weights_.begin(), weights_.end(), traits(score, words).begin(), least);
}

Interval Intervals::around(double score, int64_t words) const {
  const double unit = usual_error(score, words);
  return {std::max(scale_.low, score + unit * std::min(errors_.low, 0.0)),
          std::min(scale_.high, score + unit * std::max(errors_.high, 0.0))};
}

}  // namespace qestrel
