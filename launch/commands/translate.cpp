#include "trainer/translate.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "trainer/stored/stored_model.h"

namespace qestrel {

Action translate_command(Options& options) {
  auto wanted = std::make_shared<TranslateOptions>();
  options.path("model", "MODEL", wanted->model, "A translator's folder, or its run's").required();
  options.path("src", "FILE", wanted->sources, "The sources, one a line; - is standard input").required();
  add_encoding_option(options, wanted->read);
  options.path("out", "FILE", wanted->out, "Write the translations here, not to standard output");
  options.integer("beam", wanted->beam, {1, 64}, "The hypotheses kept for each source; 1 is greedy");
  add_compute_options(options, wanted->compute, /*inference=*/true);
  const auto check = [wanted](const Action::Ready& ready) {
    require_sound(*wanted);
    if (ready(wanted->model)) StoredModel(wanted->model).require_translator();
  };
  return {[wanted](const World& world) { translate(*wanted, world); }, check};
}

}  // namespace qestrel
