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
  double least_ratio = 0;                       // 99% of the pairs have a length_ratio() between these
  double most_ratio = 1e9;
};

// Of normalised text. The slack evens out short pairs, such as "Undo" and "Rückgängig machen".
inline double length_ratio(std::string_view source, std::string_view translation) {
  constexpr size_t kSlack = 10;
  return double(translation.size() + kSlack) / double(source.size() + kSlack);
}

}  // namespace qestrel
