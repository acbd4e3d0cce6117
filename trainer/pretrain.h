#pragma once

#include "cluster/world.h"
#include "trainer/loop/train_options.h"
#include "trainer/stored/config.h"

namespace qestrel {

struct PretrainOptions {
  std::filesystem::path shards;
  const Architecture* architecture = &kBidirectional;
  Sizes sizes;
  TrainOptions train;
};

// Trains word predictors or a translator on shards of parallel text.
void pretrain(const PretrainOptions& options, const World& world);

// Whether that has nothing left to do. Throws InputError if it would refuse the run's folder.
bool has_finished(const PretrainOptions& options);

}  // namespace qestrel
