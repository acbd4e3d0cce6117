#pragma once

#include <memory>

#include "trainer/model/estimator.h"

namespace qestrel {

// The model that learns config.architecture from parallel text.
std::unique_ptr<Model> make_pretraining(const ModelConfig& config, const Compute& compute);

std::unique_ptr<Estimator> make_estimator(const ModelConfig& config, const Vocabulary& vocabulary,
                                          const Compute& compute, const Objective& objective = {});

}  // namespace qestrel
