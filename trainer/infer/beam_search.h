#pragma once

#include "trainer/model/translator.h"

namespace qestrel {

// For each source, the finished hypothesis with the best mean log-probability. No source is empty, and nor
// is any result. A translation has at most twice its source's pieces and ten more, and never `banned`.
std::vector<Pieces> beam_search(const Translator& translator, const std::vector<Pieces>& sources,
                                int64_t beam, int32_t banned);

}  // namespace qestrel
