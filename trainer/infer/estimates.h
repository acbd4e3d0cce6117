#pragma once

#include <span>
#include <vector>

#include "trainer/data/segment.h"
#include "trainer/model/estimator.h"

namespace qestrel {

// Estimates the pairs, each rank its share, and returns all estimates in order on every rank, with the
// probabilities of the `kinds` for each piece. A pair with one empty side gets the worst score, and BAD for
// all that it has; one with two gets the best.
std::vector<Estimate> estimate_pairs(const Estimator& estimator, std::span<const Pair> pairs,
                                     const ByKind<bool>& kinds, const World& world);

// The same from text, and for each word.
std::vector<Estimate> estimate_text(const Estimator& estimator, Tokeniser& tokeniser,
                                    const std::vector<SegmentPair>& pairs, const ByKind<bool>& kinds,
                                    const World& world);

}  // namespace qestrel
