#include "trainer/score.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "shard/qe_files.h"
#include "trainer/model/config.h"

namespace qestrel {

Action score_command(Options& options) {
  auto wanted = std::make_shared<ScoreOptions>();
  options.path("model", "MODEL", wanted->model, "An estimator's folder, or its run's").required();
  options.path("src", "FILE", wanted->sources,
               "The sources, one a line, or a table of both; - is standard input");
  options.path("mt", "FILE", wanted->translations, "Their translations");
  options.path("corpus", "PATH", wanted->corpus,
               "Or any corpus that shard reads, to filter it by the scores");
  add_languages(options, wanted->languages).help = "Those of --corpus (default: the model's)";
  add_read_options(options, wanted->read, {"SOURCE", "MT"});
  options.path("out", "FILE", wanted->out, "Write the scores here, not to standard output");
  add_compute_options(options, wanted->compute, /*inference=*/true);
  const auto check = [wanted](const Action::Ready& ready) {
    if (ready(wanted->model)) StoredModel(wanted->model).verify();
    require_sound(*wanted);
    const auto is_there = [&](const fs::path& file) {
      return file.empty() || (ready(file) && !is_pipe(file));
    };
    if (wanted->corpus.empty() && is_there(wanted->sources) && is_there(wanted->translations))
      read_translations(wanted->sources, wanted->translations, wanted->read, [](const QeRow&) {});
  };
  return {[wanted](const World& world) { score(*wanted, world); }, check};
}

}  // namespace qestrel
