#pragma once

#include <filesystem>

#include "cluster/world.h"
#include "trainer/compute_options.h"

namespace qestrel {

struct ScoreOptions {
  std::filesystem::path model;
  std::filesystem::path sources;
  std::filesystem::path translations;
  std::filesystem::path out;  // Empty: standard output
  ComputeOptions compute;
};

// Writes one score for each line, in order, in constant memory.
void score(const ScoreOptions& options, const World& world);

}  // namespace qestrel
