#pragma once

#include <filesystem>
#include <vector>

#include "cluster/world.h"
#include "support/read_options.h"
#include "trainer/compute_options.h"

namespace qestrel {

struct EnsembleOptions {
  std::vector<std::filesystem::path> members;
  std::filesystem::path dev_set;
  std::filesystem::path out;
  bool tag_scores = false;  // A member's share of BAD words is one more score of it
  ReadOptions read;
  ComputeOptions compute;
};

// Writes a model that holds the members, and their weights for the best Pearson's r on dev.
void make_ensemble(const EnsembleOptions& options, const World& world);

// Whether that has nothing left to do. Throws InputError if it would refuse the members or the folder.
bool has_finished(const EnsembleOptions& options);

}  // namespace qestrel
