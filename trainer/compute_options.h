#pragma once

#include <cstdint>
#include <string>

#include "cluster/watchdog.h"

namespace qestrel {

struct ComputeOptions {
  std::string device = "auto";       // auto, cpu or cuda
  std::string precision = "auto";    // auto, fp32, bf16 or int16; to score or translate, also int8
  std::string collectives = "auto";  // Between GPUs: auto is NCCL, and mpi goes through main memory
  int64_t timeout = Watchdog::kDefaultSeconds;
  int64_t threads = 0;  // For each rank; 0 takes its share of the cores
};

}  // namespace qestrel
