#pragma once

#include <map>
#include <string>

#include "trainer/kernels/step.h"
#include "trainer/model/parameters.h"

namespace qestrel {

// Adam over a model's flat buffers.
class Adam {
 public:
  explicit Adam(Parameters& parameters);

  static void prepare(rows::StepScalars& scalars, int64_t step);

  // Uses up the gradients, and returns their norm. If that is not finite, nothing else changes.
  at::Tensor update(const Step& step);

  // The buffers that a checkpoint must hold, by name.
  std::map<std::string, at::Tensor> state() const {
    return {{"adam_means", means_}, {"adam_variances", variances_}};
  }

 private:
  Parameters& parameters_;
  at::Tensor means_;
  at::Tensor variances_;
};

}  // namespace qestrel
