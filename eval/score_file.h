#pragma once

#include "eval/metrics.h"
#include "support/columns.h"
#include "support/read_options.h"

namespace qestrel {

// Reads one number a line, WMT's four columns (method, segment, score, rank) in any row order, or `column`
// of a table with a header.
Scores read_scores(const fs::path& path, const Column& column, const ReadOptions& options = {});

}  // namespace qestrel
