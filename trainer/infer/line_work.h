#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cluster/world.h"
#include "support/read_options.h"

namespace qestrel {

// Work that gives a line of output for each row of input.
template <class Row>
struct LineWork {
  ReadOptions options;
  std::function<void(const ReadOptions&, const std::function<void(Row)>&)> read;  // Visits all rows
  bool from_pipe = false;                 // Then they can be read only once
  std::function<void(const Row&)> check;  // Throws InputError for a bad one
  std::function<std::vector<std::string>(const std::vector<Row>&)> results;  // All ranks call it together
};

// Writes the results in order, some thousands at a time, to `out` or else to standard output.
// When a pipe has nothing more for the moment, all rows so far get their results.
// Row is Segment or SegmentPair.
template <class Row>
void write_results(const LineWork<Row>& work, const fs::path& out, const World& world);

}  // namespace qestrel
