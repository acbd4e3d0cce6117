#pragma once

namespace qestrel {

// The estimator's sigmoid spans the user's labels from `low` to `high`.
struct LabelScale {
  double low = 0;
  double high = 1;
  bool higher_is_better = false;  // HTER is not

  double to_unit(double label) const { return (label - low) / (high - low); }
  double from_unit(double unit) const { return low + unit * (high - low); }
  double best() const { return higher_is_better ? high : low; }
  double worst() const { return higher_is_better ? low : high; }
};

}  // namespace qestrel
