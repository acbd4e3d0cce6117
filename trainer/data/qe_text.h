#pragma once

#include <vector>

#include "eval/label_scale.h"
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
  std::vector<ByKind<Tags>> tags;  // As in QeRow

  bool has_derived_tags = false;

  ByKind<bool> tag_kinds() const;  // Those that some row has
  void keep_tags(const ByKind<bool>& kinds);
  void append_row(QeText& from, size_t row);  // Moves it

  // Moves `count` rows to a new set, and with them any others of the same sources. They are chosen by a
  // hash of the source, so every run holds out the same ones.
  QeText hold_out(int64_t count);

  // 0 to 1 if all labels lie in that range, and otherwise their own range.
  LabelScale scale(bool higher_is_better) const;

  std::string checksum() const;  // Without the tags
};

// Reads as read_qe_set() does, and derives what is missing from the post-edits.
QeText read_qe_text(const fs::path& path, const ReadOptions& options, bool tags);

}  // namespace qestrel
