#pragma once

#include <cstddef>
#include <optional>

namespace qestrel {

// Williams' test (1959), two-sided, for the hypothesis that two systems have the same correlation with the
// same labels. `between` is their correlation with each other. Undefined for under four segments.
std::optional<double> williams_p_value(double first, double second, double between, size_t segments);

}  // namespace qestrel
