#pragma once

#include "launch/recipe.h"

namespace qestrel {

struct SubmitOptions {
  RecipeOptions recipe;
  fs::path site;
  bool dry_run = false;
};

// Queues a recipe's unfinished stages as a chain of SLURM jobs, apart from those that are queued already.
void submit(SubmitOptions options);

}  // namespace qestrel
