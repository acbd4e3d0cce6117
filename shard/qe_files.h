#pragma once

// Reads QE data as text: files of one segment a line, or a table.

#include <functional>
#include <optional>
#include <vector>

#include "shard/corpus.h"
#include "support/lines.h"
#include "support/tags.h"

namespace qestrel {

struct QeRow {
  Field source;
  Field translation;
  std::optional<float> label = {};      // If there is none, there is a post-edit
  ByKind<Tags> tags = {};               // Each empty if unknown
  std::optional<Field> post_edit = {};  // Only of a set that lacks labels or word tags
};

using QeVisitor = std::function<void(const QeRow&)>;

// What a table's header says about its labels.
struct LabelKind {
  std::string column;             // Empty for PREFIX.hter
  bool higher_is_better = false;  // They are direct assessments
  bool derived = false;           // There are only post-edits
};

// Reads a table, or PREFIX.src, .mt, and .hter or .pe; with `tags`, also .tags or .pe, and .source_tags.
LabelKind read_qe_set(const fs::path& path, const ReadOptions& options, bool tags, const QeVisitor& visit);

// Reads sources and translations without labels. If `translations` is empty, `sources` is a table of both.
void read_translations(const fs::path& sources, const fs::path& translations, const ReadOptions& options,
                       const QeVisitor& visit);

// The sources and post-edits of a QE set, as a corpus.
Corpus find_post_edits(const fs::path& path, const ReadOptions& options);

}  // namespace qestrel
