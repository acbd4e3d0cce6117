#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shard/corpus.h"

namespace qestrel {

// Finds where the two sides of a corpus are out of step. A sentence and its translation are about equally
// long, so their lengths correlate; where a line was lost on one side, they correlate at a shift instead.
class DriftFinder {
 public:
  void add(const RawPair& pair);
  void finish();

  // Whether the line lies where the lengths correlate at a shift.
  bool has_drifted(int64_t line) const;

  // What there is to tell, a line each.
  std::vector<std::string> report() const;

 private:
  struct Lengths {
    float source;  // Logarithms
    float target;
    int64_t line;
  };

  struct Stretch {
    int64_t first_line;
    int64_t last_line;
    int64_t shift = 0;  // A source's translation stands so many lines further down
  };

  void examine_until(int64_t end);
  void examine_window(int64_t first, int64_t end);
  double correlation(int64_t first, int64_t end, int64_t shift) const;
  Stretch extent(int64_t first, int64_t end, int64_t shift) const;
  void note_unrelated(int64_t first, int64_t end);
  void end_unrelated();

  std::vector<Lengths> recent_;
  int64_t next_window_ = 0;  // In recent_
  Stretch in_step_{};        // The last window that was
  std::vector<Stretch> shifted_;

  // Lengths that correlate at no near shift: noise, or a large shift.
  std::vector<Stretch> unrelated_;
  Stretch open_unrelated_{};
  int64_t unrelated_windows_ = 0;
};

}  // namespace qestrel
