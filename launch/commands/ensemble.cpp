#include "trainer/ensemble.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "trainer/data/qe_text.h"
#include "trainer/stored/stored_model.h"

namespace qestrel {

Action ensemble_command(Options& options) {
  auto wanted = std::make_shared<EnsembleOptions>();
  options.paths("model", "MODEL", wanted->members, "The members: estimators with one scale of labels")
      .required();
  options.path("dev", "PREFIX", wanted->dev_set, "The set on which their weights are tuned").required();
  options.flag("tag-scores", wanted->tag_scores, "Weigh each member's expected share of BAD words too");
  add_read_options(options, wanted->read, {"SOURCE", "MT", "LABEL"});
  options.path("out", "MODEL", wanted->out, "Gets the ensemble, with a copy of each member").required();
  add_compute_options(options, wanted->compute);
  const auto check = [wanted](const Action::Ready& ready) {
    for (const fs::path& member : wanted->members) {
      if (ready(member)) StoredModel(member).require_estimator();
    }
    if (ready(wanted->dev_set)) read_qe_text(wanted->dev_set, wanted->read, /*tags=*/true);
  };
  return {[wanted](const World& world) { make_ensemble(*wanted, world); }, check,
          [wanted] { return has_finished(*wanted); }};
}

}  // namespace qestrel
