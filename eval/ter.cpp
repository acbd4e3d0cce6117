#include "eval/ter.h"

#include <algorithm>
#include <tuple>

namespace qestrel {
namespace {

constexpr size_t kLongestBlock = 10;
constexpr size_t kFarthestShift = 50;
constexpr int kMostTries = 1000;  // sacreBLEU's bound on the work for one pair

struct Shift {
  int gain = 0;
  size_t length = 0;
  size_t start = 0;
  size_t target = 0;  // The block goes before this word

  // The most gain, and then the longest block, the earliest one, and its earliest place.
  bool beats(const Shift& other) const {
    return std::tie(gain, length, other.start, other.target) >
           std::tie(other.gain, other.length, start, target);
  }

  void apply(WordIds& words) const {
    const auto at = [&](size_t place) { return words.begin() + int64_t(std::min(place, words.size())); };
    const size_t end = start + length;
    if (target < start) {
      std::rotate(at(target), at(start), at(end));
    } else {
      std::rotate(at(start), at(end), at(target > end ? target : target + length));
    }
  }
};

class ShiftSearch {
 public:
  ShiftSearch(WordIds hypothesis, const WordIds& reference)
      : words_(std::move(hypothesis)), reference_(reference), table_(reference) {}

  int edits() {
    for (int shifts = 0;; ++shifts) {
      distance_ = table_.fill(words_);
      if (distance_ < 2) return shifts + distance_;  // A shift costs one itself
      alignment_ = table_.align(words_);
      best_ = {};
      for (size_t start = 0; start < words_.size() && tries_ < kMostTries; ++start) {
        const size_t end = std::min(reference_.size(), start + kFarthestShift + 1);
        for (size_t goal = start - std::min(start, kFarthestShift); goal < end; ++goal) {
          if (words_[start] == reference_[goal]) try_blocks(start, goal);
        }
      }
      if (best_.gain <= 0 || tries_ >= kMostTries) return shifts + distance_;
      best_.apply(words_);
    }
  }

 private:
  // The blocks from `start` that the reference has from `goal`, if both places hold an error.
  void try_blocks(size_t start, size_t goal) {
    const size_t longest = std::min({kLongestBlock, words_.size() - start, reference_.size() - goal});
    bool wrong_here = false;
    bool wrong_there = false;
    for (size_t last = 0; last < longest && words_[start + last] == reference_[goal + last]; ++last) {
      wrong_here |= alignment_.hypothesis_errors[start + last] != 0;
      wrong_there |= alignment_.reference_errors[goal + last] != 0;
      const bool into_itself = alignment_.reach[goal] > start && alignment_.reach[goal] <= start + last + 1;
      if (wrong_here && wrong_there && !into_itself) try_places({.length = last + 1, .start = start}, goal);
    }
  }

  void try_places(Shift shift, size_t goal) {
    for (size_t after = goal; after <= goal + shift.length; ++after) {
      const size_t target = after == 0 ? 0 : alignment_.reach[after - 1];
      if (after > goal && target == shift.target) continue;
      shift.target = target;
      shifted_ = words_;
      shift.apply(shifted_);
      shift.gain = distance_ - table_.distance(shifted_, std::min(shift.start, target));
      ++tries_;
      if (shift.beats(best_)) best_ = shift;
    }
  }

  WordIds words_;
  const WordIds& reference_;
  EditTable table_;
  int distance_ = 0;
  Alignment alignment_;
  WordIds shifted_;
  Shift best_;
  int tries_ = 0;
};

}  // namespace

int count_edits(WordIds hypothesis, const WordIds& reference) {
  return ShiftSearch(std::move(hypothesis), reference).edits();
}

}  // namespace qestrel
