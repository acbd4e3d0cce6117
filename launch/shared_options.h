#pragma once

// The options that several commands have.

#include "launch/options.h"
#include "launch/recipe.h"
#include "shard/corpus.h"
#include "trainer/loop/train_options.h"

namespace qestrel {

void add_languages(Options& options, Languages& languages);
void add_compute_options(Options& options, ComputeOptions& compute);

// Includes the compute options.
void add_train_options(Options& options, TrainOptions& train);

void add_recipe_options(Options& options, RecipeOptions& recipe);

}  // namespace qestrel
