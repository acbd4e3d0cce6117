#include <algorithm>
#include <memory>

#include "launch/command.h"
#include "launch/recipe.h"
#include "launch/shared_options.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/text.h"

namespace qestrel {
namespace {

// OUT/final is the last estimator, whatever its section is called.
void link_final(const std::vector<Stage>& stages, const fs::path& out) {
  if (std::ranges::find(stages, "final", &Stage::name) != stages.end()) return;
  const auto last = std::ranges::find(stages.rbegin(), stages.rend(), "finetune", &Stage::command);
  if (last == stages.rend()) return;
  if (fs::is_symlink(out / "final")) fs::remove(out / "final");
  fs::create_directories(out);
  fs::create_directory_symlink(fs::relative(last->output, out), out / "final");
}

}  // namespace

Action run_command(Options& options) {
  struct Given {
    fs::path recipe;
    RecipeContext context = {.data = "data"};
  };
  auto given = std::make_shared<Given>();
  options.path("recipe", "RECIPE", given->recipe, "An INI file of [command.name] sections").positional();
  options.path("data", "DIR", given->context.data, "What {data} stands for in the recipe");
  options.path("out", "DIR", given->context.out,
               "Gets each stage's output (default runs/ and the recipe's name)");

  // These are checked here, and handed on to every stage that has them.
  auto compute = std::make_shared<ComputeOptions>();
  Options passed_on;
  add_compute_options(passed_on, *compute);
  for (const char* name : {"device", "precision", "threads"}) {
    Options::Option& option = options.add(*passed_on.find(name));
    option.store = [given, compute, name, check = option.store](const Arguments& words) {
      check(words);
      given->context.overrides[name] = words.front();
    };
  }

  return [given](const World& world) {
    const Stopwatch watch;
    if (given->context.out.empty()) given->context.out = "runs" / given->recipe.stem();
    const std::vector<Stage> stages = read_recipe(given->recipe, given->context);
    for (size_t done = 0; const Stage& stage : stages) {
      world.tell(fmt::format("\n== {}.{}: stage {} of {}, at {}", stage.command, stage.name, ++done,
                             stages.size(), clock_time(watch.seconds())));
      stage.action(world);
    }
    world.on_root([&] { link_final(stages, given->context.out); });
    world.tell(fmt::format("\nFinished in {}. Everything is in {}.", clock_time(watch.seconds()),
                           given->context.out.string()));
  };
}

}  // namespace qestrel
