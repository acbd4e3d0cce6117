#pragma once

#include <algorithm>
#include <vector>

#include "support/tags.h"

namespace qestrel {

using Probabilities = std::vector<float>;

// What an estimator says of a pair.
struct Estimate {
  double score = 0;
  ByKind<Probabilities> bad = {};  // Empty for the kinds that were not asked for
};

inline std::vector<double> scores_of(const std::vector<Estimate>& estimates) {
  std::vector<double> scores(estimates.size());
  std::ranges::transform(estimates, scores.begin(), &Estimate::score);
  return scores;
}

}  // namespace qestrel
