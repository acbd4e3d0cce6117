#pragma once

#include <vector>

#include "launch/recipe.h"

namespace qestrel {

// Adds the recipe's QE dev and test sets to the arguments of its stages: each shard stage holds their sources
// out, unless it says `held-out = none`, and each finetune stage counts the test sources that it trains on.
void guard_against_leaks(std::vector<Stage>& stages);

}  // namespace qestrel
