#include "launch/leak_guard.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/progress.h"
#include "support/read_options.h"

namespace qestrel {
namespace {

// Whether `path` is `other`, a file within it, or a file that has it as its prefix.
bool belongs_to(const std::string& path, const std::string& other) {
  return path == other || path.starts_with(other + '/') || path.starts_with(other + '.');
}

struct QeSource {
  std::string path;
  const Stage* stage;  // That reads it
  bool is_test;
};

// What a score stage reads is a test set, unless it is training text or its scores filter a corpus.
bool scores_training_text(const Stage& score, const std::string& sources, const std::vector<Stage>& stages) {
  return std::ranges::any_of(stages, [&](const Stage& stage) {
    const auto trains_on_it = [&](const char* option) {
      return std::ranges::any_of(stage.values_of(option), [&](const std::string& set) {
        return sources == set || sources.starts_with(set + ".src");
      });
    };
    return trains_on_it("train") || trains_on_it("post-edits") ||
           std::ranges::count(stage.values_of("scores"), score.output.string()) > 0;
  });
}

std::vector<QeSource> qe_sources(const std::vector<Stage>& stages) {
  std::vector<QeSource> found;
  for (const Stage& stage : stages) {
    const bool is_test = stage.command == "score";
    if (stage.command == "shard") continue;
    for (const std::string& path : stage.values_of(is_test ? "src" : "dev")) {
      if (is_pipe(path) || (is_test && scores_training_text(stage, path, stages))) continue;
      if (std::ranges::count(found, path, &QeSource::path) == 0) found.push_back({path, &stage, is_test});
    }
  }
  return found;
}

// The arguments with which `to` reads the set as its own stage does.
Arguments arguments_for(const QeSource& source, const Stage& to) {
  const auto count_of = [](const Stage& stage) -> size_t {
    return stage.command == "score" || stage.command == "shard" ? 2 : 3;
  };
  const auto per_input = [](const Stage& stage, const std::string& option, size_t count) {
    PerInput values;
    values.set(option, stage.values_of(option), count);
    return values;
  };
  Arguments arguments = {to.command == "shard" ? "--held-out" : "--test", source.path};
  const PerInput encoding = per_input(*source.stage, "encoding", 1);
  if (const PerInput own = per_input(to, "encoding", 1); !own.names(source.path)) {
    const Arguments name =
        encoding.of(encoding.names(source.path + ".src") ? source.path + ".src" : source.path);
    if (name != own.of(source.path))
      arguments.insert(arguments.end(), {"--encoding", source.path, name.empty() ? "UTF-8" : name.front()});
  }
  Arguments columns = per_input(*source.stage, "columns", count_of(*source.stage)).of(source.path);
  if (!columns.empty() && !per_input(to, "columns", count_of(to)).names(source.path)) {
    columns.resize(count_of(to), columns.back());
    arguments.insert(arguments.end(), {"--columns", source.path});
    arguments.append_range(columns);
  }
  return arguments;
}

// Which pairs are held out is known only when fine-tuning begins.
void refuse_hold_out_of_shards(const Stage& tuning, const std::vector<Stage>& stages) {
  if (tuning.values_of("hold-out").empty() || tuning.values_of("train").empty()) return;
  for (const Stage& stage : stages) {
    if (stage.command != "shard" ||
        std::ranges::count(stage.values_of("post-edits"), tuning.values_of("train").front()) == 0)
      continue;
    throw InputError(
        "{}: its hold-out would come from the post-edits that {} pretrains on; give it a dev set",
        tuning.where, stage.title());
  }
}

}  // namespace

void guard_against_leaks(std::vector<Stage>& stages) {
  for (const Stage& stage : stages) refuse_hold_out_of_shards(stage, stages);
  const std::vector<QeSource> sources = qe_sources(stages);
  for (auto stage = stages.begin(); stage != stages.end(); ++stage) {
    const bool shards = stage->command == "shard";
    if (!shards && stage->command != "finetune") continue;
    const Arguments named = stage->values_of(shards ? "held-out" : "test");
    if (shards && named == Arguments{"none"}) {
      const auto option = std::ranges::find(stage->arguments, "--held-out");
      stage->arguments.erase(option, option + 2);
      continue;
    }
    for (const QeSource& source : sources) {
      if ((!shards && !source.is_test) || std::ranges::count(named, source.path) > 0) continue;
      const auto maker = std::ranges::find_if(
          stage, stages.end(), [&](const Stage& later) { return belongs_to(source.path, later.output); });
      if (maker == stages.end()) {
        const Arguments more = arguments_for(source, *stage);
        stage->arguments.append_range(more);
      } else if (shards) {
        tell(fmt::format("{} cannot hold out {}, which {} makes later. Put that stage first.", stage->title(),
                         source.path, maker->title()));
      }
    }
  }
}

}  // namespace qestrel
