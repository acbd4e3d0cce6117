#include "launch/submit.h"

#include <memory>

#include "launch/shared_options.h"

namespace qestrel {

Action submit_command(Options& options) {
  auto wanted = std::make_shared<SubmitOptions>();
  add_recipe_options(options, wanted->recipe);
  options.path("site", "FILE", wanted->site,
               "An INI file of [slurm] sections; the recipe's own go before them");
  options.flag("dry-run", wanted->dry_run, "Print the job scripts and queue nothing");
  return {[wanted](const World& world) { world.on_root_at_length([&] { submit(*wanted); }); }};
}

}  // namespace qestrel
