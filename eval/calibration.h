#pragma once

#include <string>

#include "eval/estimate.h"
#include "support/files.h"

namespace qestrel {

// How a finished estimator did on its dev set. Intervals and triage thresholds of any level follow from it.
struct Calibration {
  static constexpr const char* kFileName = "calibration.json";

  struct Point {
    double score = 0;
    double label = 0;
    int64_t words = 0;  // Of the translation
  };

  // Throws InputError if it is damaged.
  static Calibration read(const fs::path& folder);
  void write(const fs::path& folder) const;

  std::vector<Point> points;
  ByKind<double> thresholds = {0.5, 0.5, 0.5};  // From these probabilities on, a tag is BAD
};

}  // namespace qestrel
