#include "shard/synthesize.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"

namespace qestrel {

Action synthesize_command(Options& options) {
  auto wanted = std::make_shared<SynthesizeOptions>();
  add_languages(options, wanted->languages).required();
  options.paths("corpus", "PATH", wanted->corpora, "Parallel text, as for shard").required();
  add_read_options(options, wanted->read, {"SOURCE", "TARGET"});
  options.path("out", "DIR", wanted->out, "Gets the QE sets train, dev and test").required();
  options.integer("pairs", wanted->pairs, {1}, "The most pairs to take from the corpora");
  options.integer("copies", wanted->copies, {1, 1000}, "Differently damaged copies of each training pair");
  options.integer("seed", wanted->seed, {0, 1e19}, "Decides the sample and the errors");
  return {.run = [wanted](const World& world) { world.on_root_at_length([&] { synthesize(*wanted); }); },
          .finished = [wanted] { return has_finished(*wanted); }};
}

}  // namespace qestrel
