#pragma once

// Reads QE data as text: files of one segment a line, or a table.

#include <functional>
#include <vector>

#include "shard/corpus.h"
#include "support/lines.h"

namespace qestrel {

struct QeRow {
  Field source;
  Field translation;
  float label = 0;
  std::vector<int8_t> tags = {};  // For each word of the translation, 1 if it is BAD; empty if unknown
};

using QeVisitor = std::function<void(const QeRow&)>;

// What a table's header says about its labels.
struct LabelKind {
  std::string column;             // Empty for PREFIX.hter
  bool higher_is_better = false;  // They are direct assessments
};

// Reads a table, or PREFIX.src, .mt and .hter; with `tags`, also the word tags if there are any.
LabelKind read_qe_set(const fs::path& path, const ReadOptions& options, bool tags, const QeVisitor& visit);

// Reads sources and translations without labels. If `translations` is empty, `sources` is a table of both.
void read_translations(const fs::path& sources, const fs::path& translations, const ReadOptions& options,
                       const QeVisitor& visit);

// The sources and post-edits of a QE set, as a corpus.
Corpus find_post_edits(const fs::path& path, const ReadOptions& options);

// The source sentences of a QE set, a corpus or a text file, as a corpus without targets.
Corpus find_sources(const fs::path& path, const Languages& languages, const ReadOptions& options);

}  // namespace qestrel
