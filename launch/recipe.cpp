#include "launch/recipe.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "launch/leak_guard.h"
#include "support/archive.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/text.h"

namespace qestrel {
namespace {

using Names = std::map<std::string, std::string>;

void require_data(const fs::path& path) {
  if (files_named_by(path).empty()) {
    throw InputError("{} does not exist, nor any {}.*; check --data", path.string(),
                     path.filename().string());
  }
}

// A word may start with {data}, {out} or the {name} of an earlier section.
std::string expanded(const std::string& word, const Names& names) {
  const size_t end = word.find('}');
  if (!word.starts_with('{') || end == std::string::npos) return word;
  const auto found = names.find(word.substr(1, end - 1));
  if (found == names.end())
    throw InputError("{} is not the name of an earlier section", word.substr(0, end + 1));
  std::string path = found->second + word.substr(end + 1);
  if (found->first == "data") require_data(path);
  return path;
}

// Storing the value at once checks it while its line is known.
void add_entry(IniEntry entry, const Options& options, const Names& names, Stage& stage) {
  for (std::string& word : entry.words) word = expanded(word, names);
  const Arguments arguments = store_entry(entry, options, stage.command);
  stage.arguments.append_range(arguments);
  if (entry.key == "out") stage.output = entry.words.front();
}

fs::path usual_output(const Stage& stage, const fs::path& out) {
  if (stage.command == "eval") return out / (stage.name + ".results");
  if (stage.command == "hter") return out / (stage.name + ".hter");
  if (stage.command == "translate") return out / (stage.name + ".txt");
  return out / (stage.command == "score" ? stage.name + ".scores" : stage.name);
}

Stage make_stage(const IniSection& section, const RecipeOptions& recipe, const Names& names) {
  const size_t dot = section.title.find('.');
  Stage stage = {section.title.substr(0, dot), section.title.substr(dot + 1), section.where};
  const Command* command = nullptr;
  at_line(section.where, [&] {
    command = &find_command(stage.command);
    if (command->work == Work::kNoStage) throw InputError("{} cannot be a stage of a recipe", stage.command);
    if (stage.name.empty() || stage.name.starts_with('.') || stage.name.contains('/')) {
      throw InputError("{} cannot be the name of a stage", excerpt(stage.name));
    }
  });
  Options checked;
  const Action owner = command->declare(checked);
  for (const IniEntry& entry : section.entries) {
    if (!recipe.overrides.contains(entry.key))
      at_line(entry.where, [&] { add_entry(entry, checked, names, stage); });
  }
  for (const auto& [key, value] : recipe.overrides) {
    if (checked.find(key) != nullptr) stage.arguments.insert(stage.arguments.end(), {"--" + key, value});
  }
  if (stage.output.empty()) {
    stage.output = usual_output(stage, recipe.out_folder());
    stage.arguments.insert(stage.arguments.end(), {"--out", stage.output});
  }
  return stage;
}

void bind_action(Stage& stage) {
  Options options;
  stage.action = find_command(stage.command).declare(options);
  at_line(stage.where, [&] { options.parse(stage.arguments); });
}

fs::path shipped_folder() { return program_path().parent_path().parent_path() / "share/qestrel/recipes"; }

// `path` itself, unless there is no such file and it names a shipped recipe.
fs::path find_recipe(const fs::path& path) {
  if (path.has_parent_path() || (fs::exists(path) && !fs::is_directory(path))) return path;
  fs::path shipped = shipped_folder() / (path.extension() == ".ini" ? path : with_suffix(path, ".ini"));
  if (fs::exists(shipped)) return shipped;
  throw InputError("there is no file {}, and the recipes that come with Qestrel are {}", path.string(),
                   fmt::join(shipped_recipes(), ", "));
}

}  // namespace

Arguments Stage::values_of(const std::string& option) const {
  Arguments values;
  for (bool within = false; const std::string& word : arguments) {
    if (word.starts_with("--")) within = word == "--" + option;
    if (within && !word.starts_with("--")) values.push_back(word);
  }
  return values;
}

std::vector<fs::path> files_named_by(const fs::path& path) {
  if (fs::exists(outer_file(path))) return {outer_file(path)};
  const std::string prefix = path.filename().string();
  std::vector<fs::path> files;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), missing)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix + '.') || name.starts_with(prefix + "-src.") ||
        name.starts_with(prefix + "-ref."))
      files.push_back(entry.path());
  }
  return files;
}

Arguments shipped_recipes() {
  Arguments names;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(shipped_folder(), missing))
    names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

Recipe read_recipe(const RecipeOptions& options) {
  Names names = {
      {"data", options.data}, {"out", options.out_folder()}, {"slurm", options.out_folder() / "slurm"}};
  Recipe recipe;
  for (const IniSection& section : read_ini(find_recipe(options.path))) {
    if (section.title == "slurm" || section.title.starts_with("slurm.")) {
      recipe.slurm_sections.push_back(section);
      continue;
    }
    const Stage& stage = recipe.stages.emplace_back(make_stage(section, options, names));
    // No stage reads an evaluation, so that may have the name of the scores it is about.
    if (!names.emplace(stage.command == "eval" ? stage.title() : stage.name, stage.output).second) {
      throw InputError("{}: the name {} is taken", section.where, stage.name);
    }
  }
  if (recipe.stages.empty()) throw InputError("{} has no [command.name] section", options.path.string());
  guard_against_leaks(recipe.stages);
  for (Stage& stage : recipe.stages) bind_action(stage);
  return recipe;
}

void tell_finished(const Stage& stage, bool with_results) {
  tell(fmt::format("{} has finished already.", stage.title()));
  if (with_results && stage.command == "eval") print_result(read_file(stage.output));
}

}  // namespace qestrel
