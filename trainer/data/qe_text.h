#pragma once

#include <vector>

#include "shard/qe_files.h"
#include "trainer/data/segment.h"

namespace qestrel {

// A QE set before it is cut into any model's pieces.
struct QeText {
  std::string name;  // For messages
  LabelKind label_kind;

  // These have an element for each row.
  std::vector<SegmentPair> pairs;
  std::vector<double> labels;
  std::vector<std::vector<int8_t>> tags;  // As in QeRow

  // Moves `count` rows to a new set, and with them any others of the same sources. They are chosen by a
  // hash of the source, so every run holds out the same ones.
  QeText hold_out(int64_t count);

  std::string checksum() const;  // Without the tags
};

// Reads as read_qe_set() does.
QeText read_qe_text(const fs::path& path, const ReadOptions& options, bool tags);

}  // namespace qestrel
