#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "shard/corpus.h"

namespace qestrel {

// What became of a pair. kRepeated counts the further copies of kept pairs.
enum class Fate : uint8_t {
  kKept,
  kIncomplete,
  kInvalid,
  kEmpty,
  kCopy,
  kRatio,
  kTooLong,
  kExcluded,
  kScore,
  kSubsampled,
  kDrifted,
  kDuplicate,
  kRepeated
};

constexpr std::array kFateNames = {"kept",    "incomplete", "invalid",  "empty", "copy",
                                   "ratio",   "too_long",   "excluded", "score", "subsampled",
                                   "drifted", "duplicate",  "repeated"};

// How many pairs of each corpus met each fate, and a file of those that were dropped.
class Tally {
 public:
  static constexpr const char* kFileName = "dropped.tsv";

  struct Row {
    fs::path corpus;
    std::string split;
    std::array<int64_t, kFateNames.size()> pairs{};
  };

  explicit Tally(const fs::path& folder);

  uint32_t add_corpus(const fs::path& name, const std::string& split);  // Returns its number
  void count(uint32_t corpus, Fate fate, const RawPair& pair);
  void finish() { dropped_.flush(); }

  const std::vector<Row>& rows() const { return rows_; }
  std::string table(const std::string& split) const;  // Without the fates that no pair met

 private:
  std::vector<Row> rows_;
  std::vector<std::string> name_cells_;
  File dropped_;
};

}  // namespace qestrel
