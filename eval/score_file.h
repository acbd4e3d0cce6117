#pragma once

#include <string_view>

#include "eval/metrics.h"
#include "support/lines.h"

namespace qestrel {

// `field` of the reader's line as a number, or an InputError that names the line.
double number_in(const LineReader& reader, std::string_view field);

// Reads one number a line, or WMT's four tab-separated columns (method, segment, score, rank) in any order.
Scores read_scores(const fs::path& path);

}  // namespace qestrel
