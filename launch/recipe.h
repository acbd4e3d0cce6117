#pragma once

#include <map>
#include <string>
#include <vector>

#include "launch/command.h"
#include "launch/ini.h"

namespace qestrel {

struct RecipeOptions {
  fs::path path;
  fs::path data = "data";
  fs::path out;
  std::map<std::string, std::string> overrides;  // Options for every stage that has them

  fs::path out_folder() const { return out.empty() ? "runs" / path.stem() : out; }
};

// One [command.name] section, ready to run.
struct Stage {
  std::string command;
  std::string name;
  std::string where;
  fs::path output;
  Arguments arguments;
  Action action;
  bool finished = false;  // Ledger::review finds out

  std::string title() const { return command + '.' + name; }
  Arguments values_of(const std::string& option) const;
  bool trains() const { return find_command(command).work >= Work::kTraining; }
};

struct Recipe {
  std::vector<Stage> stages;
  std::vector<IniSection> slurm_sections;
};

// The file that is or holds `path`, or else those that have it as their prefix.
std::vector<fs::path> files_named_by(const fs::path& path);

// The names of the recipes that come with the program.
Arguments shipped_recipes();

// Checks every stage's options, and that the data it names exists, so that no fault waits for hours to show.
Recipe read_recipe(const RecipeOptions& options);

// Says that a stage is skipped. An evaluation's table is printed again, if `with_results`.
void tell_finished(const Stage& stage, bool with_results);

}  // namespace qestrel
