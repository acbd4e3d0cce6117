#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace qestrel {

// What became of a pair.
enum class Fate : uint8_t { kKept, kInvalid, kEmpty, kCopy, kRatio, kTooLong, kExcluded, kDuplicate };

constexpr std::array kFateNames = {"kept",  "invalid",  "empty",    "copy",
                                   "ratio", "too_long", "excluded", "duplicate"};

// How many pairs of a corpus met each fate.
struct Tally {
  std::string corpus;
  std::array<int64_t, kFateNames.size()> pairs{};

  int64_t& operator[](Fate fate) { return pairs.at(size_t(fate)); }
};

std::string tally_table(const std::vector<Tally>& tallies);

}  // namespace qestrel
