#pragma once

#include "cluster/world.h"
#include "trainer/data/training_sets.h"
#include "trainer/loop/train_options.h"
#include "trainer/model/objective.h"

namespace qestrel {

struct FinetuneOptions {
  std::filesystem::path init;        // Predictors, a Hugging Face encoder, or an estimator
  std::filesystem::path translator;  // Empty: none
  TrainingSetOptions sets;
  // What is negative here, or 0 or empty in `train`, gets the value that suits the model.
  Objective objective = {.predictor_rate = -1, .frozen_layers = -1};
  TrainOptions train;
};

// Trains predictors and estimator jointly on a QE set, and keeps the weights with the best Pearson's r on
// dev.
void finetune(const FinetuneOptions& options, const World& world);

// Downloads what that would, so that it needs no network.
void fetch_inputs(const FinetuneOptions& options);

// Whether finetune() has nothing left to do. Throws InputError if it would refuse the run's folder.
bool has_finished(const FinetuneOptions& options);

}  // namespace qestrel
