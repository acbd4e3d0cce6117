#include "launch/recipe.h"

#include <algorithm>

#include "launch/ini.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

using Names = std::map<std::string, std::string>;

// Puts `where` in front of any InputError from `work`.
void at(const std::string& where, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", where, error.what());
  }
}

// Many options name the prefix of several files.
void require_data(const fs::path& path) {
  if (fs::exists(path)) return;
  const std::string prefix = path.filename().string() + '.';
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(path.parent_path(), missing)) {
    if (entry.path().filename().string().starts_with(prefix)) return;
  }
  throw InputError("{} does not exist, nor any {}*; check --data", path.string(), prefix);
}

// A word may start with {data}, {out} or the {name} of an earlier section.
std::string expanded(const std::string& word, const Names& names) {
  const size_t end = word.find('}');
  if (!word.starts_with('{') || end == std::string::npos) return word;
  const auto found = names.find(word.substr(1, end - 1));
  if (found == names.end())
    throw InputError("{} is not the name of an earlier section with an output", word.substr(0, end + 1));
  std::string path = found->second + word.substr(end + 1);
  if (found->first == "data") require_data(path);
  return path;
}

// Storing the value at once checks it while its line is known.
void add_entry(const IniEntry& entry, const Options& options, const Names& names, Stage& stage) {
  const Options::Option* option = options.find(entry.key);
  if (option == nullptr) throw InputError("{} has no option {}", stage.command, excerpt(entry.key));
  Arguments words;
  for (const std::string& word : entry.words) words.push_back(expanded(word, names));
  if (words.empty()) throw InputError("{} needs a value", entry.key);
  if (words.size() > 1 && !option->many)
    throw InputError("{} takes one value; put one with spaces in quotes", entry.key);
  if (option->value_name.empty()) {
    if (words.front() == "false") return;
    if (words.front() != "true") throw InputError("{} takes true or false", entry.key);
    words.clear();
  }
  option->store(words);
  stage.arguments.push_back("--" + entry.key);
  stage.arguments.insert(stage.arguments.end(), words.begin(), words.end());
  if (entry.key == "out") stage.output = words.front();
}

Stage make_stage(const IniSection& section, const RecipeContext& context, const Names& names) {
  const size_t dot = section.title.find('.');
  Stage stage = {section.title.substr(0, dot), section.title.substr(dot + 1)};
  const Command* command = nullptr;
  at(section.where, [&] {
    command = &find_command(stage.command);
    if (stage.command == "run") throw InputError("a recipe cannot run a recipe");
    if (stage.name.empty() || stage.name.starts_with('.') || stage.name.find('/') != std::string::npos) {
      throw InputError("{} cannot be the name of a stage", excerpt(stage.name));
    }
  });
  Options checked;
  const Action owner = command->declare(checked);
  for (const IniEntry& entry : section.entries) {
    if (!context.overrides.contains(entry.key))
      at(entry.where, [&] { add_entry(entry, checked, names, stage); });
  }
  at(section.where, [&] {
    for (const auto& [key, value] : context.overrides) {
      if (checked.find(key) != nullptr) stage.arguments.insert(stage.arguments.end(), {"--" + key, value});
    }
    if (checked.find("out") != nullptr) {
      if (names.contains(stage.name)) throw InputError("the name {} is taken", stage.name);
      if (stage.output.empty()) {
        stage.output = context.out / (stage.command == "score" ? stage.name + ".scores" : stage.name);
        stage.arguments.insert(stage.arguments.end(), {"--out", stage.output});
      }
    }
    Options options;
    stage.action = command->declare(options);
    options.parse(stage.arguments);
  });
  return stage;
}

}  // namespace

std::vector<Stage> read_recipe(const fs::path& path, const RecipeContext& context) {
  Names names = {{"data", context.data}, {"out", context.out}};
  std::vector<Stage> stages;
  for (const IniSection& section : read_ini(path)) {
    const Stage& stage = stages.emplace_back(make_stage(section, context, names));
    if (!stage.output.empty()) names[stage.name] = stage.output;
  }
  if (stages.empty()) throw InputError("{} has no [command.name] section", path.string());
  return stages;
}

}  // namespace qestrel
