#include "eval/bootstrap.h"

#include <cmath>

#include "support/hash.h"
#include "support/parallel.h"

namespace qestrel {
namespace {

std::vector<size_t> resample(size_t segments, uint64_t key) {
  std::vector<size_t> times(segments);
  for (size_t draw = 0; draw < segments; ++draw) ++times[mix(key, draw) % segments];
  std::vector<size_t> drawn;
  drawn.reserve(segments);
  for (size_t segment = 0; segment < segments; ++segment) drawn.insert(drawn.end(), times[segment], segment);
  return drawn;
}

bool are_enough(size_t defined, size_t all) { return defined > 0 && 20 * defined >= 19 * all; }

}  // namespace

Bootstrap::Bootstrap(const Measure& measure, size_t segments, int64_t resamples, int threads)
    : resampled_(segments > 1 ? resamples : 0) {
  OrderedJobs jobs(threads);
  for (size_t share = 0; share < size_t(threads); ++share) {
    jobs.add([&, share](size_t) {
      for (size_t i = share; i < resampled_.size(); i += threads)
        resampled_[i] = measure(resample(segments, mix(1, i)));
      return [] {};
    });
  }
  jobs.finish();
}

std::optional<Interval> Bootstrap::interval(size_t figure) const {
  std::vector<double> values;
  for (const Figures& figures : resampled_) {
    if (const auto value = figures[figure]) values.push_back(*value);
  }
  if (!are_enough(values.size(), resampled_.size())) return std::nullopt;
  std::ranges::sort(values);
  const size_t outside = values.size() / 40;
  return Interval{values[outside], values[values.size() - 1 - outside]};
}

std::optional<double> Bootstrap::p_value(size_t figure, const Bootstrap& other) const {
  size_t defined = 0;
  size_t at_most = 0;
  size_t at_least = 0;
  for (size_t i = 0; i < resampled_.size(); ++i) {
    const auto ours = resampled_[i][figure];
    const auto theirs = other.resampled_[i][figure];
    if (!ours || !theirs) continue;
    ++defined;
    at_most += size_t(*ours <= *theirs);
    at_least += size_t(*ours >= *theirs);
  }
  if (!are_enough(defined, resampled_.size())) return std::nullopt;
  return std::min(1.0, 2 * double(std::min(at_most, at_least) + 1) / double(defined + 1));
}

}  // namespace qestrel
