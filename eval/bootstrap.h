#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "eval/intervals.h"

namespace qestrel {

using Figures = std::vector<std::optional<double>>;  // Empty where undefined

// A system's figures on some segments, given by their numbers in rising order.
using Measure = std::function<Figures(std::span<const size_t>)>;

// The figures on resamples of the segments. They are the same resamples for every system, and in every run.
class Bootstrap {
 public:
  Bootstrap(const Measure& measure, size_t segments, int64_t resamples, int threads);

  // The middle 95%. Empty if the figure is undefined in over a twentieth of the resamples.
  std::optional<Interval> interval(size_t figure) const;

  // Two-sided, for the hypothesis that two systems have the same figure.
  std::optional<double> p_value(size_t figure, const Bootstrap& other) const;

 private:
  std::vector<Figures> resampled_;
};

}  // namespace qestrel
