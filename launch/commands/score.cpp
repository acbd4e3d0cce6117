#include "trainer/score.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "support/lines.h"
#include "trainer/model/config.h"

namespace qestrel {

Action score_command(Options& options) {
  auto wanted = std::make_shared<ScoreOptions>();
  options.path("model", "MODEL", wanted->model, "An estimator's folder, or its run's").required();
  options.path("src", "FILE", wanted->sources, "The sources, one a line; - is standard input").required();
  options.path("mt", "FILE", wanted->translations, "Their translations").required();
  options.path("out", "FILE", wanted->out, "Write the scores here, not to standard output");
  add_compute_options(options, wanted->compute);
  const auto check = [wanted](const Action::Ready& ready) {
    if (ready(wanted->model)) StoredModel(wanted->model).verified_weights();
    if (ready(wanted->sources) && ready(wanted->translations))
      require_parallel({wanted->sources, wanted->translations});
  };
  return {[wanted](const World& world) { score(*wanted, world); }, check};
}

}  // namespace qestrel
