#pragma once

#include <functional>

#include "trainer/loop/train_options.h"
#include "trainer/model/model.h"

namespace qestrel {

struct Validation {
  Json figures;      // For the log
  double merit = 0;  // Higher is better
};

// What a stage hands to the loop.
struct Training {
  Model& model;  // With its first weights
  Belongings belongings;
  PairBlocks& pairs;
  Json settings;                         // What else must stay the same for the run to go on
  std::function<Validation()> validate;  // Called on all ranks; null without a dev set
  bool keep_best = false;                // Finish with the weights of the highest merit, not the last

  // Called on all ranks with the final weights. What it returns adds to the model's folder, on the root.
  std::function<std::function<void(const fs::path&)>()> conclude;
};

// The device and precision for the run in options.out. A run keeps the precision that it began with.
Compute open_compute_for_run(const TrainOptions& options, const World& world);

// Whether train() has nothing left to do. Throws InputError if it would refuse the run's folder.
bool has_finished(const TrainOptions& options, const Json& settings);

// Trains to the end, from the newest checkpoint if there is one, and writes the model to options.out/model.
// Throws Interrupted, after a checkpoint, if a signal asks it to stop.
void train(const Training& training, const TrainOptions& options, const Compute& compute, const World& world);

}  // namespace qestrel
