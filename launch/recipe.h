#pragma once

#include <map>
#include <string>
#include <vector>

#include "launch/command.h"
#include "support/files.h"

namespace qestrel {

struct RecipeContext {
  fs::path data;
  fs::path out;
  std::map<std::string, std::string> overrides;  // Options for every stage that has them
};

// One [command.name] section, ready to run.
struct Stage {
  std::string command;
  std::string name;
  fs::path output;  // Empty if the command has no --out
  Arguments arguments;
  Action action;
};

// Checks every stage's options, and that the data it names exists, so that no fault waits for hours to show.
std::vector<Stage> read_recipe(const fs::path& path, const RecipeContext& context);

}  // namespace qestrel
