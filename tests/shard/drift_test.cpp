#include "shard/drift.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "support/hash.h"
#include "tests/fixtures/corpora.h"

namespace qestrel {
namespace {

// The lengths of sentences and their translations, which differ by up to a fifth.
struct Lengths {
  Lengths(int64_t pairs, uint64_t seed) {
    const auto draw = [&](uint64_t counter) { return double(mix(seed, counter) % 1000) / 1000; };
    for (int64_t i = 0; i < pairs; ++i) {
      sources.push_back(size_t(20 * std::exp(2.5 * draw(2 * i))));
      targets.push_back(size_t(double(sources.back()) * (0.9 + 0.4 * draw(2 * i + 1))));
    }
  }

  DriftFinder examined() const {
    const std::string text(1000, 'x');
    DriftFinder finder;
    for (size_t i = 0; i < sources.size(); ++i) {
      finder.add({std::string_view(text).substr(0, sources[i]), std::string_view(text).substr(0, targets[i]),
                  int64_t(i + 1)});
    }
    finder.finish();
    return finder;
  }

  std::vector<size_t> sources;
  std::vector<size_t> targets;
};

RC_GTEST_PROP(Drift, AShiftedStretchIsFoundWithinAFewLines, (uint64_t seed, bool in_sources)) {
  const auto between = [](int64_t least, int64_t most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most));
  };
  const int64_t first =
      between(0, 4) == 0 ? between(16'000, 16'500) : between(0, 500);  // Also where the buffer turns
  const int64_t end = first + between(150, 600);
  const int64_t shift = between(1, 30);
  Lengths lengths(end + between(0, 300), seed);
  auto& side = in_sources ? lengths.sources : lengths.targets;
  std::rotate(side.begin() + first, side.begin() + first + shift, side.begin() + end);
  const DriftFinder finder = lengths.examined();
  constexpr int64_t kSlack = 15;
  for (int64_t line = 1; line <= std::ssize(side); ++line) {
    if (line > first + kSlack && line < end - kSlack) RC_ASSERT(finder.has_drifted(line));
    if (line < first - kSlack || line > end + kSlack) RC_ASSERT(!finder.has_drifted(line));
  }
}

TEST(Drift, SoundUnrelatedOrPatternedLengthsAreNoDrift) {
  Lengths lengths(200'000, 1);
  EXPECT_THAT(lengths.examined().report(), testing::IsEmpty());
  const auto only_told = testing::Each(testing::HasSubstr("are kept"));
  lengths.targets = Lengths(200'000, 2).targets;
  EXPECT_THAT(lengths.examined().report(), only_told);
  EXPECT_THAT(lengths.examined().report().at(0), testing::HasSubstr("line 1,"));
  for (size_t i = 0; i < lengths.sources.size(); ++i) {
    lengths.sources[i] = 20 + 10 * (i % 7);
    lengths.targets[i] = 20 + 10 * ((i + 3) % 7);
  }
  EXPECT_THAT(lengths.examined().report(), only_told);
}

TEST(Drift, LinesOfAboutOneLengthGetNoWarning) {
  Lengths lengths(3000, 1);
  for (size_t i = 0; i < lengths.sources.size(); ++i) {
    lengths.sources[i] = 50 + mix(1, i) % 10;
    lengths.targets[i] = 55 + mix(2, i) % 15;
  }
  EXPECT_THAT(lengths.examined().report(), testing::IsEmpty());
  lengths.targets = Lengths(3000, 2).targets;
  EXPECT_THAT(lengths.examined().report(), testing::ElementsAre(testing::HasSubstr("stop correlating")));
}

TEST(Drift, AShiftTooLargeToFindIsStillReported) {
  Lengths lengths(3000, 1);
  std::rotate(lengths.targets.begin() + 1000, lengths.targets.begin() + 1500, lengths.targets.end());
  EXPECT_THAT(
      lengths.examined().report(),
      testing::ElementsAre(testing::ContainsRegex("stop correlating at about line (9[6-9]|10[0-3]).,")));
}

TEST_F(Sharding, DriftIsReportedWithItsLineAndStaysOutOfTheShards) {
  write_corpus("corpus", 2000);
  succeed("sed -i 1200d corpus.en; sed -i 1700d corpus.de");
  const Json facts = shard("--corpus corpus", "shards");
  EXPECT_THAT(facts["said"].get<std::string>(),
              testing::ContainsRegex("drift out of step at about line (119|120).:"));
  EXPECT_NEAR(facts["corpora"][0]["drifted"].get<double>(), 500, 10);
  EXPECT_NEAR(facts["pairs"].get<double>(), 1499, 10);
}

}  // namespace
}  // namespace qestrel
