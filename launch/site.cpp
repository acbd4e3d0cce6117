#include "launch/site.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

void store_section(const IniSection& section, Resources& wanted) {
  Options keys;
  keys.text("partition", wanted.partition);
  keys.text("account", wanted.account);
  keys.text("time", wanted.time);
  keys.text("memory", wanted.memory);
  keys.text("gpu-type", wanted.gpu_type);
  keys.integer("nodes", wanted.nodes, {1, 1e5}, "");
  keys.integer("gpus", wanted.gpus, {0, 1e3}, "");
  keys.integer("ranks", wanted.ranks, {1, 1e4}, "");
  keys.integer("cpus", wanted.cpus, {1, 1e4}, "");
  keys.integer("warning", wanted.warning, {1, 65535}, "");
  keys.integer("tries", wanted.tries, {1, 1e6}, "");
  keys.texts("modules", wanted.modules);
  keys.texts("launcher", wanted.launcher);
  const auto add_to_sbatch = [&](const Arguments& words) {
    for (const std::string& word : words) {
      if (!word.starts_with("--"))
        throw InputError("write each sbatch option as --name=value, not {}", excerpt(word));
      wanted.sbatch.push_back(word);
    }
  };
  keys.add({"sbatch", "OPTION...", "", add_to_sbatch, true});
  for (const IniEntry& entry : section.entries) {
    at_line(entry.where, [&] {
      store_entry(entry, keys, section.title);
      if (entry.key == "time") seconds_of_time_limit(wanted.time);
    });
  }
}

}  // namespace

Site::Site(const fs::path& path, const Recipe& recipe, int64_t default_gpus) : default_gpus_(default_gpus) {
  if (!path.empty()) sections_ = read_ini(path);
  sections_.append_range(recipe.slurm_sections);
  Arguments titles = {"slurm", "slurm.cpu"};
  for (const Command& command : commands()) titles.push_back(fmt::format("slurm.{}", command.name));
  for (const Stage& stage : recipe.stages) titles.push_back("slurm." + stage.name);
  for (const IniSection& section : sections_) {
    if (!std::ranges::contains(titles, section.title)) {
      throw InputError(
          "{}: expected [slurm], [slurm.cpu], or [slurm.X] with a command or a stage's name, not {}",
          section.where, excerpt(section.title));
    }
    Resources unused;
    store_section(section, unused);
  }
}

void Site::apply(const std::string& title, Resources& resources) const {
  for (const IniSection& section : sections_) {
    if (section.title == title) store_section(section, resources);
  }
}

Resources Site::resources(const Stage& stage) const {
  const Work work = find_command(stage.command).work;
  Resources wanted = {.gpus = default_gpus_};
  const auto one_rank = [&](int64_t most_gpus) {
    wanted.nodes = wanted.ranks = 1;
    wanted.gpus = std::min(wanted.gpus, most_gpus);
  };
  apply("slurm", wanted);
  if (work != Work::kLongTraining) one_rank(1);
  if (work == Work::kSerial) apply("slurm.cpu", wanted);
  apply("slurm." + stage.command, wanted);
  if (stage.name != stage.command) apply("slurm." + stage.name, wanted);
  if (stage.values_of("precision") == Arguments{"int8"}) wanted.gpus = 0;
  if (work == Work::kSerial) {
    one_rank(0);
    wanted.launcher.clear();
  }
  return wanted;
}

}  // namespace qestrel
