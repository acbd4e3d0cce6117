#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace qestrel {

// A score for each segment, in segment order.
struct Scores {
  std::vector<double> values;
  std::vector<double> ranks;  // A submitted ranking, 1 for the lowest score; empty if there is none
};

enum class Convention : uint8_t {
  kStandard,  // Spearman gives tied scores their average rank, as SciPy does
  kWmt15,     // The WMT15 to WMT17 script: ties go by segment order, and each error is rounded to 0.0001
};

// What is undefined for the given scores, such as a correlation with a constant, is empty.
struct Metrics {
  std::optional<double> pearson;
  std::optional<double> spearman;
  double mae = 0;
  double rmse = 0;
  std::optional<double> delta_avg;  // Times 100; positive for a good ranking, negative for a reversed one
};

// Both have the same, non-zero number of segments.
Metrics evaluate(const Scores& gold, const Scores& predicted, Convention convention = Convention::kStandard);

}  // namespace qestrel
