#include "eval/least_squares.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace qestrel {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

// One weight at a time.
Vector non_negative_fit(const std::vector<Vector>& columns, const Vector& goal) {
  std::vector<Vector> products(columns.size());
  Vector targets;
  for (size_t i = 0; i < columns.size(); ++i) {
    targets.push_back(dot(columns[i], goal));
    for (const Vector& other : columns) products[i].push_back(dot(columns[i], other));
  }

  Vector weights(columns.size());
  double moved = 1;
  for (int sweep = 0; sweep < 1'000'000 && moved > 1e-12; ++sweep) {
    moved = 0;
    for (size_t i = 0; i < weights.size(); ++i) {
      if (products[i][i] == 0) continue;
      const double better =
          std::max(0.0, weights[i] + (targets[i] - dot(products[i], weights)) / products[i][i]);
      moved += std::abs(better - std::exchange(weights[i], better));
    }
  }
  return weights;
}

}  // namespace qestrel
