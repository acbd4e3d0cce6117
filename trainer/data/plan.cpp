#include "trainer/data/plan.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "support/hash.h"

namespace qestrel {
namespace {

// A window has at least this many of both, so that pairs mix and its batches come close to their size.
constexpr size_t kWindowBlocks = 4;
constexpr int64_t kWindowBatches = 32;

}  // namespace

std::vector<size_t> cut_evenly(std::span<const Pair> pairs, int64_t parts) {
  const int64_t total = count_tokens(pairs);
  std::vector<size_t> bounds = {0};
  size_t next = 0;
  int64_t taken = 0;
  for (int64_t part = 1; part <= parts; ++part) {
    const auto wanted = [&] {
      if (next == bounds.back()) return true;
      const bool spare = int64_t(pairs.size() - next) > parts - part;
      return spare && (2 * taken + pairs[next].tokens()) * parts <= 2 * total * part;
    };
    while (next < pairs.size() && wanted()) taken += pairs[next++].tokens();
    bounds.push_back(next);
  }
  return bounds;
}

std::vector<Slice> passes_of_rank(std::span<const Pair> batch, int rank, int ranks, int64_t pass_tokens) {
  const auto shares = cut_evenly(batch, ranks);
  const auto share = batch.subspan(shares[rank], shares[rank + 1] - shares[rank]);
  const int64_t needed = (count_tokens(share) + pass_tokens - 1) / pass_tokens;
  const auto bounds = cut_evenly(share, std::max<int64_t>(1, std::min(needed, std::ssize(share))));
  std::vector<Slice> passes;
  for (size_t i = 0; i + 1 < bounds.size(); ++i) {
    passes.push_back({share.subspan(bounds[i], bounds[i + 1] - bounds[i]), shares[rank] + bounds[i]});
  }
  return passes;
}

BatchPlan::BatchPlan(PairBlocks& blocks, int64_t batch_tokens, uint64_t seed) : blocks_(blocks), seed_(seed) {
  int64_t pairs = 0;
  for (const auto& size : blocks_.sizes()) {
    pairs += size.pairs;
    tokens_ += size.tokens;
  }
  steps_per_epoch_ = std::min((tokens_ + batch_tokens - 1) / batch_tokens, pairs);
}

std::span<const Pair> BatchPlan::batch(int64_t step) {
  if (const int64_t epoch = (step - 1) / steps_per_epoch_; epoch != epoch_) plan_epoch(epoch);
  const int64_t in_epoch = (step - 1) % steps_per_epoch_;
  const size_t window =
      std::ranges::upper_bound(windows_, in_epoch, {}, &Window::end_step) - windows_.begin();
  if (window != loaded_) load(window);
  const int64_t in_window = in_epoch - windows_[window - 1].end_step;
  return std::span(pairs_).subspan(bounds_[in_window], bounds_[in_window + 1] - bounds_[in_window]);
}

void BatchPlan::plan_epoch(int64_t epoch) {
  epoch_ = epoch;
  loaded_ = 0;
  order_.resize(blocks_.sizes().size());
  std::ranges::iota(order_, 0);
  keyed_shuffle(order_, mix(mix(seed_, epoch), 0));
  windows_ = {{0, 0}};
  int64_t tokens = 0;
  for (size_t end = 1; end < order_.size(); ++end) {
    tokens += blocks_.sizes()[order_[end - 1]].tokens;
    const int64_t step = std::llround(double(steps_per_epoch_) * double(tokens) / double(tokens_));
    const bool full =
        end - windows_.back().end_block >= kWindowBlocks && step - windows_.back().end_step >= kWindowBatches;
    if (full && steps_per_epoch_ - step >= kWindowBatches) windows_.push_back({end, step});
  }
  windows_.push_back({order_.size(), steps_per_epoch_});
}

void BatchPlan::load(size_t window) {
  loaded_ = 0;
  pairs_.clear();
  for (size_t i = windows_[window - 1].end_block; i < windows_[window].end_block; ++i) {
    std::ranges::move(blocks_.read(order_[i]), std::back_inserter(pairs_));
  }
  keyed_shuffle(pairs_, mix(mix(seed_, epoch_), window));
  bounds_ = cut_evenly(pairs_, windows_[window].end_step - windows_[window - 1].end_step);
  loaded_ = window;
}

}  // namespace qestrel
