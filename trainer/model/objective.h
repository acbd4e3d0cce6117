#pragma once

#include <cstdint>
#include <string>

namespace qestrel {

// What fine-tuning minimises, and how fast the predictors follow.
struct Objective {
  std::string loss = "mse";     // Of the sentence score: mse, or mae as in the paper
  double tag_weight = 0.3;      // Of the word tags' cross-entropy beside the sentence error; 0 leaves it out
  double predictor_rate = 0.3;  // As a multiple of the estimator's; 0 freezes the predictors
  int64_t frozen_layers = 0;    // The lowest of a pretrained encoder
};

}  // namespace qestrel
