#pragma once

#include <optional>
#include <vector>

#include "eval/calibration.h"

namespace qestrel {

// When a segment needs a review: its label is worse than the tolerance.
struct Tolerance {
  double label = 0;
  bool higher_is_better = false;

  bool is_worse(double value, double than) const { return higher_is_better ? value < than : value > than; }
};

// What happens if the segments with this score or a better one skip their review.
struct TriageStep {
  double threshold = 0;
  int64_t passed = 0;
  int64_t errors = 0;  // Of those, the ones that needed it
};

// A step for each distinct score, from the best on.
std::vector<TriageStep> triage_curve(std::vector<Calibration::Point> points, const Tolerance& tolerance);

// The last step whose error rate is at most `error_rate` by its 99% upper bound (Clopper and Pearson).
// Since many steps are tried, that gives about 90% confidence for the chosen one, at worst.
std::optional<TriageStep> last_safe_step(const std::vector<TriageStep>& curve, double error_rate);

}  // namespace qestrel
