#pragma once

#include <optional>

#include "eval/estimate.h"

namespace qestrel {

// Tags, pooled over segments.
struct Confusion {
  int64_t found = 0;  // BAD, and tagged so
  int64_t missed = 0;
  int64_t false_alarms = 0;
  int64_t passed = 0;  // OK, and tagged so

  static Confusion of(const Tags& gold, const Tags& predicted);
  Confusion& operator+=(const Confusion& other);

  // An F1 is 0 for a class that neither side has, as in WMT's script.
  double f1_bad() const;
  double f1_ok() const;
  double f1_mult() const { return f1_bad() * f1_ok(); }
  std::optional<double> mcc() const;  // Undefined if either side has only one class
};

// BAD where the probability reaches the threshold.
Tags tags_at(const Probabilities& bad, double threshold);

// The threshold with the highest F1-mult; 0.5 if none gives any.
double best_threshold(const Probabilities& bad, const Tags& gold);

// One kind's probabilities and gold tags, end to end, of the segments that have both.
struct PooledTags {
  PooledTags(const std::vector<Estimate>& estimates, const std::vector<ByKind<Tags>>& tags, TagKind kind);

  Probabilities bad;
  Tags gold;
};

}  // namespace qestrel
