#pragma once

#include "cluster/world.h"
#include "support/read_options.h"
#include "trainer/loop/train_options.h"
#include "trainer/model/objective.h"

namespace qestrel {

struct FinetuneOptions {
  std::filesystem::path init;  // Pretrained predictors, or an estimator to train further
  std::filesystem::path train_set;
  std::filesystem::path dev_set;
  std::vector<std::filesystem::path> test_sets;  // Only to count the sources that they share with training
  ReadOptions read;
  bool higher_is_better = false;
  Objective objective;
  TrainOptions train;  // A rate of 0 is one that suits the model's width
};

// Trains predictors and estimator jointly on a QE set, and keeps the weights with the best Pearson's r on
// dev.
void finetune(const FinetuneOptions& options, const World& world);

// Whether that has nothing left to do. Throws InputError if it would refuse the run's folder.
bool has_finished(const FinetuneOptions& options);

}  // namespace qestrel
