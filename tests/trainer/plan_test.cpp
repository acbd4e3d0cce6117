#include "trainer/data/plan.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <numeric>

#include "support/hash.h"

namespace qestrel {
namespace {

// A pair's label is its number.
class NumberedPairs final : public PairBlocks {
 public:
  NumberedPairs(int count, size_t block_pairs) {
    for (int i = 0; i < count; ++i) {
      if (i % block_pairs == 0) blocks_.emplace_back();
      blocks_.back().push_back({Pieces(1 + mix(1, i) % 30), Pieces(1 + mix(2, i) % 30), float(i)});
    }
    for (const auto& block : blocks_) sizes_.push_back({std::ssize(block), count_tokens(block)});
  }

  const std::vector<Size>& sizes() const override { return sizes_; }
  std::vector<Pair> read(size_t block) override {
    ++reads;
    return blocks_[block];
  }

  int reads = 0;

 private:
  std::vector<std::vector<Pair>> blocks_;
  std::vector<Size> sizes_;
};

std::vector<int> numbers_of(std::span<const Pair> pairs) {
  std::vector<int> numbers;
  for (const Pair& pair : pairs) numbers.push_back(int(pair.label));
  return numbers;
}

bool is_each_number_below(std::vector<int> numbers, int count) {
  std::vector<int> expected(count);
  std::ranges::iota(expected, 0);
  std::ranges::sort(numbers);
  return numbers == expected;
}

RC_GTEST_PROP(Plan, AnEpochHasEachPairOnceAndABatchDependsOnItsStepAlone, (uint64_t seed)) {
  const int count = *rc::gen::inRange(1, 1500);
  NumberedPairs pairs(count, *rc::gen::inRange(1, 100));
  const int batch_tokens = *rc::gen::inRange(1, 1000);
  BatchPlan plan(pairs, batch_tokens, seed);
  const int64_t first = 1 + plan.steps_per_epoch() * *rc::gen::inRange(0, 3);
  const int64_t resumed = first + *rc::gen::inRange<int64_t>(0, plan.steps_per_epoch());
  std::vector<int> seen;
  for (int64_t step = first; step < first + plan.steps_per_epoch(); ++step) {
    const std::vector<int> batch = numbers_of(plan.batch(step));
    seen.append_range(batch);
    if (step == resumed) RC_ASSERT(numbers_of(BatchPlan(pairs, batch_tokens, seed).batch(step)) == batch);
  }
  RC_ASSERT(is_each_number_below(seen, count));
}

RC_GTEST_PROP(Plan, TheRanksShareABatchEvenlyAndWhole, ()) {
  const int count = *rc::gen::inRange(1, 200);
  const std::vector<Pair> batch = NumberedPairs(count, count).read(0);
  const int ranks = *rc::gen::inRange(1, 9);
  const int pass_tokens = *rc::gen::inRange(1, 2000);
  std::vector<int> seen;
  for (int rank = 0; rank < ranks; ++rank) {
    int64_t share = 0;
    for (const Slice& pass : passes_of_rank(batch, rank, ranks, pass_tokens)) {
      RC_ASSERT(pass.first == seen.size());
      for (const int number : numbers_of(pass.pairs)) seen.push_back(number);
      share += count_tokens(pass.pairs);
    }
    RC_ASSERT(std::abs(share - count_tokens(batch) / ranks) <= 61);  // The longest pair
  }
  RC_ASSERT(seen == numbers_of(batch));
}

TEST(Plan, BatchesAreCloseToTheirSizeAndNewForEachEpochAndSeed) {
  NumberedPairs pairs(50'000, 500);
  BatchPlan plan(pairs, 2000, 1);
  const std::vector<int> first = numbers_of(plan.batch(1));
  EXPECT_LT(pairs.reads, 10);
  for (int64_t step = 1; step <= plan.steps_per_epoch(); ++step)
    EXPECT_NEAR(double(count_tokens(plan.batch(step))), 2000, 150);
  pairs.reads = 0;
  BatchPlan(pairs, 2000, 1).batch(50 * plan.steps_per_epoch() - 1);
  EXPECT_LT(pairs.reads, 10) << "a late resume replays nothing";
  EXPECT_NE(numbers_of(plan.batch(plan.steps_per_epoch() + 1)), first);
  EXPECT_NE(numbers_of(BatchPlan(pairs, 2000, 2).batch(1)), first);
}

}  // namespace
}  // namespace qestrel
