#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "eval/intervals.h"
#include "eval/tag_metrics.h"
#include "eval/triage.h"
#include "support/hash.h"

namespace qestrel {
namespace {

// Errors are skewed, and larger for short segments.
Calibration simulated(size_t count, uint64_t seed) {
  uint64_t draws = 0;
  const auto uniform = [&] { return double(mix(seed, draws++) >> 11) * 0x1p-53; };
  Calibration calibration;
  for (size_t i = 0; i < count; ++i) {
    const double score = 0.6 * uniform();
    const int64_t words = i % 2 == 0 ? 4 : 36;
    const double error = (-std::log(1 - uniform()) - 1) * 0.3 / std::sqrt(double(words));
    calibration.points.push_back({score, std::clamp(score + error, 0.0, 1.0), words});
  }
  return calibration;
}

TEST(Intervals, HoldTheirShareOfNewLabelsForShortAndLongSegmentsAlike) {
  const Calibration fresh = simulated(20'000, 2);
  for (const double level : {0.5, 0.9}) {
    const Intervals intervals(simulated(4000, 1), {}, level);
    std::array<double, 2> held = {};
    for (const auto& [score, label, words] : fresh.points)
      held[size_t(words > 4)] += double(intervals.around(score, words).holds(label));
    EXPECT_NEAR((held[0] + held[1]) / 20'000, level, 0.025);
    for (const double count : held) EXPECT_NEAR(count / 10'000, level, 0.06);
    EXPECT_GT(intervals.around(0.3, 4).high, intervals.around(0.3, 36).high);
  }
}

TEST(Intervals, AreTheWholeScaleIfDevIsTooSmall) {
  const Interval interval = Intervals(simulated(18, 1), {}, 0.9).around(0.3, 10);
  EXPECT_EQ(interval.low, 0);
  EXPECT_EQ(interval.high, 1);
}

TEST(Triage, ItsThresholdKeepsTheErrorRateOnNewSegments) {
  const Calibration fresh = simulated(20'000, 0);
  int broken = 0;
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    const TriageStep step =
        last_safe_step(triage_curve(simulated(1000, seed).points, {0.3}), 0.1).value_or(TriageStep());
    EXPECT_GT(step.passed, 100);
    TriageStep seen;
    for (const auto& point : fresh.points) {
      if (point.score <= step.threshold) seen = {0, seen.passed + 1, seen.errors + int(point.label > 0.3)};
    }
    broken += int(10 * seen.errors > seen.passed);
  }
  EXPECT_LE(broken, 4);
}

// 0.9 to the 44th is the first power under 0.01.
TEST(Triage, FortyFourFlawlessSegmentsAreTheFewestThatVouchForATenth) {
  EXPECT_FALSE(last_safe_step({{0.5, 43, 0}}, 0.1));
  EXPECT_TRUE(last_safe_step({{0.5, 44, 0}}, 0.1));
  const auto curve = triage_curve({{10, 20}, {90, 95}, {90, 60}}, {70, true});
  ASSERT_EQ(curve.size(), 2);
  EXPECT_EQ(std::tuple(curve[0].threshold, curve[0].passed, curve[0].errors), std::tuple(90.0, 2, 1));
}

TEST(Triage, ALabelThatEqualsTheToleranceIsNoError) {
  EXPECT_EQ(triage_curve({{0.1, 0.3F}}, {0.3}).front().errors, 0);
  EXPECT_EQ(triage_curve({{0.1, 0.7F}}, {0.7, true}).front().errors, 0);
}

RC_GTEST_PROP(Thresholds, NoOtherGivesAHigherF1Mult, (const std::vector<std::pair<uint8_t, bool>>& words)) {
  Probabilities bad;
  Tags gold;
  for (const auto& [level, tag] : words) {
    bad.push_back(float(level % 16) / 16);
    gold.push_back(int8_t(tag));
  }
  const auto merit = [&](double threshold) { return Confusion::of(gold, tags_at(bad, threshold)).f1_mult(); };
  const double best = merit(best_threshold(bad, gold));
  for (int level = 0; level <= 16; ++level) RC_ASSERT(merit(level / 16.0) <= best);
}

}  // namespace
}  // namespace qestrel
