#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace qestrel {

// Equal words have the same number: the place of the first one in the reference, or the reference's length.
using WordIds = std::vector<uint32_t>;

// A cheapest way to turn a hypothesis into the reference by replacing, deleting and inserting words.
struct Alignment {
  std::vector<int8_t> hypothesis_errors;  // For each word, 1 if it is replaced or deleted
  std::vector<int8_t> reference_errors;   // For each word, 1 if it replaces one or is inserted
  std::vector<int8_t> inserted;           // For each word of the reference, 1 if it is inserted
  std::vector<size_t> reach;  // For each word of the reference, the hypothesis words used up to it
};

// Levenshtein distances to one reference, 64 of its words at a time (Myers 1999, in Hyyrö's blocks).
class EditTable {
 public:
  explicit EditTable(WordIds reference);

  // Fills the table, and returns the distance.
  int fill(const WordIds& hypothesis);

  // The distance of another hypothesis, whose first `shared` words are those that filled the table.
  int distance(const WordIds& other, size_t shared);

  // Of the hypothesis that filled the table. Ties go as in TERCOM: a replacement, a deletion, an insertion.
  Alignment align(const WordIds& hypothesis) const;

 private:
  // Where a row of distances rises, and where it falls, from one word of the reference to the next.
  struct Steps {
    uint64_t up = ~uint64_t(0);
    uint64_t down = 0;
  };

  void advance(const Steps* row, uint32_t word, Steps* next) const;
  static int cell(const Steps* row, size_t hypothesis_words, size_t reference_words);

  WordIds reference_;
  size_t blocks_;
  std::vector<uint64_t> places_;  // [word, block]: where it stands in the reference
  std::vector<Steps> rows_;       // [hypothesis words + 1, block]
  std::vector<Steps> spare_;
};

}  // namespace qestrel
