#pragma once

#include <string>

namespace qestrel {

// What fine-tuning minimises, and how fast the predictors follow.
struct Objective {
  std::string loss = "mae";   // Of the sentence score: mae, as in the paper, or mse
  double tag_weight = 0;      // Of the word tags' cross-entropy beside the sentence error; 0 leaves it out
  double predictor_rate = 1;  // As a multiple of the estimator's; 0 freezes the predictors
};

}  // namespace qestrel
