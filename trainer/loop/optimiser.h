#pragma once

#include <map>
#include <string>

#include "trainer/kernels/step.h"
#include "trainer/model/parameters.h"

namespace qestrel {

// Adam or Adadelta over a model's flat buffers.
class Optimiser {
 public:
  // `kind` as in TrainOptions.
  Optimiser(Parameters& parameters, std::string_view kind);

  static void prepare(rows::StepScalars& scalars, int64_t step);

  // Uses up the gradients, and returns their norm. If that is not finite, nothing else changes.
  at::Tensor update(const Step& step);

  // The buffers that a checkpoint must hold, by name.
  std::map<std::string, at::Tensor> state() const;

 private:
  Parameters& parameters_;
  bool adadelta_;
  at::Tensor means_;
  at::Tensor variances_;
};

}  // namespace qestrel
