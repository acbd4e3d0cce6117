#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "support/stored.h"

namespace qestrel {

// All of a run's state that is not a tensor. The batches and dropout masks follow from the step.
struct RunState {
  // Totals since the last line of the log.
  struct Mean {
    double sum = 0;
    double count = 0;
  };

  int64_t step = 0;
  int64_t tokens = 0;
  double seconds = 0;  // Of training alone, without validating and saving
  int64_t log_bytes = 0;
  std::map<std::string, Mean> unlogged;
  int64_t best_step = 0;  // 0: there has been no validation
  double best_merit = 0;
  std::map<std::string, std::string> checksums;  // Of the checkpoint's other files
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunState::Mean, sum, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunState, step, tokens, seconds, log_bytes, unlogged, best_step,
                                   best_merit, checksums)

}  // namespace qestrel
