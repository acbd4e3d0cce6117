#include "trainer/loop/optimiser.h"

#include <cmath>

#include "trainer/kernels/rows/update.h"
#include "trainer/kernels/update.h"

namespace qestrel {

Optimiser::Optimiser(Parameters& parameters, std::string_view kind)
    : parameters_(parameters),
      adadelta_(kind == "adadelta"),
      means_(parameters.zeros()),
      variances_(parameters.zeros()) {
  parameters_.allocate_gradients();
}

void Optimiser::prepare(rows::StepScalars& scalars, int64_t step) {
  scalars.mean_correction = float(1 / (1 - std::pow(double(rows::Update::kMeanDecay), step)));
  scalars.variance_correction = float(1 / (1 - std::pow(double(rows::Update::kVarianceDecay), step)));
}

at::Tensor Optimiser::update(const Step& step) {
  at::Tensor norm = flat_norm(parameters_.grads());
  for (const Parameters::Group& group : parameters_.groups()) {
    if (group.rate_factor == 0) continue;
    const auto part = [&](const at::Tensor& flat) { return parameters_.part(flat, group.begin, group.end); };
    update_weights({part(parameters_.values()), part(parameters_.compute()), part(parameters_.grads()),
                    part(means_), part(variances_)},
                   step, norm, float(group.rate_factor), adadelta_);
  }
  return norm;
}

std::map<std::string, at::Tensor> Optimiser::state() const {
  if (adadelta_) return {{"adadelta_changes", means_}, {"adadelta_variances", variances_}};
  return {{"adam_means", means_}, {"adam_variances", variances_}};
}

}  // namespace qestrel
