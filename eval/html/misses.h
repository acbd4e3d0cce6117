#pragma once

#include "eval/evaluation.h"
#include "eval/html/markup.h"

namespace qestrel {

// A table of the segments whose score, or else whose tags, a system got most wrong, with their words marked.
Html worst_misses(const Evaluation& evaluation, const SystemResult& system);

}  // namespace qestrel
