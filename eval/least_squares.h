#pragma once

#include <vector>

namespace qestrel {

// The weights, none negative, whose sum of the columns has the least squared distance from `goal`.
std::vector<double> non_negative_fit(const std::vector<std::vector<double>>& columns,
                                     const std::vector<double>& goal);

}  // namespace qestrel
