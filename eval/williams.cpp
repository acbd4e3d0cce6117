#include "eval/williams.h"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace qestrel {

std::optional<double> williams_p_value(double first, double second, double between, size_t segments) {
  if (segments < 4) return std::nullopt;
  if (std::abs(first - second) < 1e-12) return 1;
  const auto n = double(segments);
  const double determinant =
      1 - first * first - second * second - between * between + 2 * first * second * between;
  const double variance =
      2 * determinant * (n - 1) / (n - 3) + std::pow(first + second, 2) / 4 * std::pow(1 - between, 3);
  const double t = std::abs(first - second) * std::sqrt((n - 1) * (1 + between) / variance);
  if (!std::isfinite(t) || t == 0) return std::nullopt;
  return 2 * cdf(complement(boost::math::students_t(n - 3), t));
}

}  // namespace qestrel
