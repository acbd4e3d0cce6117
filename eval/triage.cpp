#include "eval/triage.h"

#include <cmath>
#include <ranges>

namespace qestrel {
namespace {

// The chance of so few errors, were their rate `rate`.
double chance_of_at_most(const TriageStep& step, double rate) {
  const auto trials = double(step.passed);
  double log_term = trials * std::log1p(-rate);
  double chance = 0;
  for (int64_t errors = 0; errors <= step.errors; ++errors) {
    chance += std::exp(log_term);
    log_term += std::log((trials - double(errors)) / double(errors + 1) * rate / (1 - rate));
  }
  return chance;
}

}  // namespace

std::vector<TriageStep> triage_curve(std::vector<Calibration::Point> points, const Tolerance& tolerance) {
  std::ranges::sort(points,
                    [&](const auto& a, const auto& b) { return tolerance.is_worse(b.score, a.score); });
  std::vector<TriageStep> curve;
  TriageStep step;
  for (const Calibration::Point& point : points) {
    if (!curve.empty() && step.threshold == point.score) curve.pop_back();
    // Labels are kept as floats, so 0.3 would otherwise be worse than 0.3.
    const bool error = tolerance.is_worse(float(point.label), float(tolerance.label));
    step = {point.score, step.passed + 1, step.errors + int(error)};
    curve.push_back(step);
  }
  return curve;
}

std::optional<TriageStep> last_safe_step(const std::vector<TriageStep>& curve, double error_rate) {
  for (const TriageStep& step : curve | std::views::reverse) {
    if (double(step.errors) < error_rate * double(step.passed) && chance_of_at_most(step, error_rate) <= 0.01)
      return step;
  }
  return std::nullopt;
}

}  // namespace qestrel
