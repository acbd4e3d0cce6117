#pragma once

#include <optional>

#include "trainer/loop/buckets.h"
#include "trainer/loop/optimiser.h"
#include "trainer/loop/replayer.h"
#include "trainer/loop/train_options.h"
#include "trainer/model/model.h"

namespace qestrel {

// What a step came to. `results` stays on the device, so that taking a step never waits for it.
struct Outcome {
  std::vector<Term> terms;
  int64_t tokens = 0;
  double rate = 0;
  at::Tensor results;  // Each term's sum over all ranks, and then the gradient's norm
};

// Takes one step of data-parallel training.
class Updater {
 public:
  Updater(Model& model, const TrainOptions& options, int64_t steps, const World& world);

  // Every rank passes the whole batch, and works on its own share.
  Outcome update(std::span<const Pair> batch, int64_t step_number);

  const Optimiser& optimiser() const { return optimiser_; }

 private:
  Model& model_;
  const TrainOptions& options_;
  int64_t steps_;
  const World& world_;
  int64_t pass_tokens_;
  Optimiser optimiser_;
  std::optional<GradientBuckets> buckets_;
  std::optional<Replayer> replayer_;
};

}  // namespace qestrel
