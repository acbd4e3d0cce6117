#include <memory>

#include "cluster/stop_signals.h"
#include "launch/ledger.h"
#include "launch/shared_options.h"
#include "support/progress.h"
#include "support/text.h"

namespace qestrel {
namespace {

// A signal during a training's last step lets that stage finish. It must still stop the recipe.
void stop_if_told(const World& world) {
  if (world.any(StopSignals::received()))
    throw Interrupted("stopped between two stages; give the same command to go on");
}

void run(const RecipeOptions& options, const World& world) {
  const Stopwatch watch;
  std::vector<Stage> stages = read_recipe(options).stages;
  std::string finished;
  world.on_root_at_length([&] {
    Ledger ledger(options.out_folder());
    ledger.review(stages);
    fetch_inputs(stages);
    ledger.record(stages);
    for (const Stage& stage : stages) finished += stage.finished ? 'y' : 'n';
  });
  world.broadcast(finished);
  for (size_t i = 0; i < stages.size(); ++i) {
    stop_if_told(world);
    world.tell(fmt::format("\n== {}: stage {} of {}, at {}", stages[i].title(), i + 1, stages.size(),
                           clock_time(watch.seconds())));
    if (finished[i] == 'y') {
      world.on_root([&] { tell_finished(stages[i], /*with_results=*/true); });
    } else {
      stages[i].action.run(world);
    }
  }
  world.tell(fmt::format("\nFinished in {}. Everything is in {}.", clock_time(watch.seconds()),
                         options.out_folder().string()));
}

}  // namespace

Action run_command(Options& options) {
  auto wanted = std::make_shared<RecipeOptions>();
  add_recipe_options(options, *wanted);
  return {[wanted](const World& world) { run(*wanted, world); }};
}

}  // namespace qestrel
