#include "eval/edit_table.h"

#include <algorithm>
#include <bit>

namespace qestrel {

EditTable::EditTable(WordIds reference)
    : reference_(std::move(reference)),
      blocks_(reference_.size() / 64 + 1),
      places_((reference_.size() + 1) * blocks_),
      spare_(blocks_) {
  for (size_t j = 0; j < reference_.size(); ++j)
    places_[reference_[j] * blocks_ + j / 64] |= uint64_t(1) << (j % 64);
}

void EditTable::advance(const Steps* row, uint32_t word, Steps* next) const {
  Steps carry = {1, 0};  // Against no word of the reference, each word costs one
  for (size_t block = 0; block < blocks_; ++block) {
    const auto [up, down] = row[block];
    const uint64_t match = places_[word * blocks_ + block];
    const uint64_t start = match | carry.down;
    const uint64_t level = (((start & up) + up) ^ up) | start;
    const Steps across = {down | ~(level | up), up & level};
    const Steps moved = {across.up << 1 | carry.up, across.down << 1 | carry.down};
    carry = {across.up >> 63, across.down >> 63};
    next[block] = {moved.down | ~(match | down | moved.up), moved.up & (match | down)};
  }
}

int EditTable::cell(const Steps* row, size_t hypothesis_words, size_t reference_words) {
  int distance = int(hypothesis_words);
  for (size_t block = 0; block * 64 < reference_words; ++block) {
    const uint64_t mask = ~uint64_t(0) >> (64 - std::min<size_t>(reference_words - block * 64, 64));
    distance += std::popcount(row[block].up & mask) - std::popcount(row[block].down & mask);
  }
  return distance;
}

int EditTable::fill(const WordIds& hypothesis) {
  rows_.resize((hypothesis.size() + 1) * blocks_);
  for (size_t i = 0; i < hypothesis.size(); ++i)
    advance(&rows_[i * blocks_], hypothesis[i], &rows_[(i + 1) * blocks_]);
  return cell(&rows_[hypothesis.size() * blocks_], hypothesis.size(), reference_.size());
}

int EditTable::distance(const WordIds& other, size_t shared) {
  std::copy_n(&rows_[shared * blocks_], blocks_, spare_.begin());
  for (size_t i = shared; i < other.size(); ++i) advance(spare_.data(), other[i], spare_.data());
  return cell(spare_.data(), other.size(), reference_.size());
}

Alignment EditTable::align(const WordIds& hypothesis) const {
  size_t i = hypothesis.size();
  size_t j = reference_.size();
  Alignment found = {std::vector<int8_t>(i, 1), std::vector<int8_t>(j, 1), std::vector<int8_t>(j),
                     std::vector<size_t>(j)};
  const auto at = [&](size_t row, size_t column) { return cell(&rows_[row * blocks_], row, column); };
  for (int left = at(i, j); j > 0;) {
    const bool same = i > 0 && hypothesis[i - 1] == reference_[j - 1];
    if (same || (i > 0 && at(i - 1, j - 1) < left)) {
      found.reach[--j] = i--;
      found.hypothesis_errors[i] = found.reference_errors[j] = int8_t(!same);
    } else if (i > 0 && at(i - 1, j) < left) {
      --i;
    } else {
      found.reach[--j] = i;
      found.inserted[j] = 1;
    }
    left -= int(!same);
  }
  return found;
}

}  // namespace qestrel
