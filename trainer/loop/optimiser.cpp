#include "trainer/loop/optimiser.h"

#include <cmath>

#include "trainer/kernels/adam.h"
#include "trainer/kernels/rows/adam.h"

namespace qestrel {

Adam::Adam(Parameters& parameters)
    : parameters_(parameters), means_(parameters.zeros()), variances_(parameters.zeros()) {
  parameters_.allocate_gradients();
}

void Adam::prepare(rows::StepScalars& scalars, int64_t step) {
  scalars.mean_correction = float(1 / (1 - std::pow(double(rows::Adam::kMeanDecay), step)));
  scalars.variance_correction = float(1 / (1 - std::pow(double(rows::Adam::kVarianceDecay), step)));
}

at::Tensor Adam::update(const Step& step) {
  at::Tensor norm = flat_norm(parameters_.grads());
  for (const Parameters::Group& group : parameters_.groups()) {
    if (group.rate_factor == 0) continue;
    const auto part = [&](const at::Tensor& flat) { return flat.slice(0, group.begin, group.end); };
    adam_update({part(parameters_.values()), part(parameters_.compute()), part(parameters_.grads()),
                 part(means_), part(variances_)},
                step, norm, float(group.rate_factor));
  }
  return norm;
}

}  // namespace qestrel
