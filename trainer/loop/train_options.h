#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "trainer/compute_options.h"

namespace qestrel {

// The options of any training run. Each stage has its own defaults for the fields that have none here.
struct TrainOptions {
  std::filesystem::path out;
  int64_t steps = 0;  // 0: go by epochs
  int64_t epochs = 0;
  int64_t batch_tokens = 0;  // Source plus target pieces of one update, over all ranks
  int64_t pass_tokens = 0;   // The most that one rank does at once; 0: what fits in memory
  double rate = 0;           // Reached at the end of the warm-up
  int64_t warmup = 0;        // Steps
  std::string schedule;   // After the warm-up: constant, inverse-sqrt, or linear down to 0 at the last step
  std::string optimiser;  // adam or adadelta
  double dropout = 0.1;
  int64_t seed = 1;
  int64_t log_every = 100;
  int64_t validate_every = 0;   // 0: at the end of each epoch
  int64_t save_every = 0;       // 0: every five minutes
  std::string graphs = "auto";  // As in Replayer
  ComputeOptions compute;

  // Fills in the optimiser and the rate, unless they were given. Adadelta finds its own steps.
  void default_to(const std::string& usual_optimiser, double rate_for_adam) {
    if (optimiser.empty()) optimiser = usual_optimiser;
    if (rate == 0) rate = optimiser == "adadelta" ? 1 : rate_for_adam;
  }
};

}  // namespace qestrel
