#pragma once

#include "eval/calibration.h"
#include "eval/label_scale.h"

namespace qestrel {

struct Interval {
  double low = 0;
  double high = 0;

  bool holds(double value) const { return low <= value && value <= high; }
};

// Split conformal intervals. A dev error counts in units of the error that is usual for its score and length,
// so a short or doubtful segment gets a wider interval. They hold for text that is like the dev set.
class Intervals {
 public:
  // `level` is the share of labels that they are to hold.
  Intervals(const Calibration& calibration, const LabelScale& scale, double level);

  // On the labels' scale. It is all of that if the dev set is too small for the level.
  Interval around(double score, int64_t words) const;

 private:
  std::array<double, 3> traits(double score, int64_t words) const;
  double usual_error(double score, int64_t words) const;

  LabelScale scale_;
  std::vector<double> weights_;  // Of the traits
  Interval errors_;
};

}  // namespace qestrel
