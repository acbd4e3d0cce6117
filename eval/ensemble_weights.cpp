#include "eval/ensemble_weights.h"

#include <algorithm>
#include <numeric>

#include "eval/least_squares.h"

namespace qestrel {
namespace {

using Vector = std::vector<double>;

double sum_of(const Vector& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

// Taking the first value off first leaves a constant exactly zero.
Vector centred(Vector values) {
  for (const double first = values.front(); double& value : values) value -= first;
  for (const double mean = sum_of(values) / double(values.size()); double& value : values) value -= mean;
  return values;
}

}  // namespace

// r is the cosine between the centred vectors, so the best mean lies along the labels' projection on the cone
// of the members. That is a least-squares fit without negative weights.
Vector ensemble_weights(const std::vector<Vector>& members, const Vector& gold) {
  std::vector<Vector> scores(members.size());
  std::ranges::transform(members, scores.begin(), centred);
  Vector weights = non_negative_fit(scores, centred(gold));
  for (const double total = sum_of(weights); double& weight : weights)
    weight = total > 0 ? weight / total : 0;
  return weights;
}

}  // namespace qestrel
