#include "eval/ensemble_weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace qestrel {
namespace {

using Vector = std::vector<double>;

double sum_of(const Vector& values) { return std::accumulate(values.begin(), values.end(), 0.0); }
double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Taking the first value off first leaves a constant exactly zero.
Vector centred(Vector values) {
  for (const double first = values.front(); double& value : values) value -= first;
  for (const double mean = sum_of(values) / double(values.size()); double& value : values) value -= mean;
  return values;
}

}  // namespace

// r is the cosine between the centred vectors, so the best mean lies along the labels' projection on the cone
// of the members. That is a least-squares fit without negative weights, found one weight at a time.
Vector ensemble_weights(const std::vector<Vector>& members, const Vector& gold) {
  const Vector labels = centred(gold);
  std::vector<Vector> scores(members.size());
  std::ranges::transform(members, scores.begin(), centred);
  std::vector<Vector> products(members.size());
  Vector targets;
  for (size_t i = 0; i < scores.size(); ++i) {
    targets.push_back(dot(scores[i], labels));
    for (const Vector& other : scores) products[i].push_back(dot(scores[i], other));
  }

  Vector weights(members.size());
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
  for (const double total = sum_of(weights); double& weight : weights)
    weight = total > 0 ? weight / total : 0;
  return weights;
}

}  // namespace qestrel
