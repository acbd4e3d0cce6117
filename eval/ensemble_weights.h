#pragma once

#include <vector>

namespace qestrel {

// The weights, none negative and with a sum of 1, whose mean of the members' scores has the highest Pearson's
// r with `gold`. They are all 0 if no member has a positive r.
std::vector<double> ensemble_weights(const std::vector<std::vector<double>>& members,
                                     const std::vector<double>& gold);

}  // namespace qestrel
