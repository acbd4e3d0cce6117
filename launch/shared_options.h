#pragma once

// The options that several commands have.

#include "launch/options.h"
#include "launch/recipe.h"
#include "shard/corpus.h"
#include "trainer/loop/train_options.h"

namespace qestrel {

Options::Option& add_languages(Options& options, Languages& languages);

void add_encoding_option(Options& options, ReadOptions& read);

// --encoding, and --columns with one value for each of `columns`.
void add_read_options(Options& options, ReadOptions& read, const Arguments& columns);

// An option of the form [VALUES] [INPUT VALUES]... `check` gets each value.
void add_per_input(Options& options, const std::string& name, const Arguments& values, PerInput& field,
                   const std::string& help, const std::function<void(const std::string&)>& check = nullptr);

void add_compute_options(Options& options, ComputeOptions& compute, bool inference = false);

// Includes the compute options.
void add_train_options(Options& options, TrainOptions& train);

void add_recipe_options(Options& options, RecipeOptions& recipe);

}  // namespace qestrel
