#pragma once

#include "eval/edit_table.h"

namespace qestrel {

// The edits of TER (Snover et al. 2006): block shifts, chosen greedily as TERCOM does, and then replacements,
// deletions and insertions.
int count_edits(WordIds hypothesis, const WordIds& reference);

}  // namespace qestrel
