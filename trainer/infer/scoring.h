#pragma once

#include <span>
#include <vector>

#include "trainer/model/estimator.h"

namespace qestrel {

// Scores the pairs, each rank its share, and returns all scores in order on every rank.
// A pair with one empty side gets the worst score, and one with two gets the best.
std::vector<double> score_pairs(const Estimator& estimator, std::span<const Pair> pairs, const World& world);

}  // namespace qestrel
