#pragma once

#include <cstdint>
#include <string>

namespace qestrel {

struct ComputeOptions {
  std::string device = "auto";     // auto, cpu or cuda
  std::string precision = "auto";  // auto, fp32 or bf16
  int64_t threads = 0;             // For each rank; 0 takes its share of the cores
};

}  // namespace qestrel
