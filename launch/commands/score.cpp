#include "trainer/score.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "shard/qe_files.h"
#include "trainer/stored/stored_model.h"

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
  VerdictOptions& more = wanted->verdicts;
  options.path("tags", "FILE", more.tags, "Write OK or BAD for each word, and gap, to this file");
  options.path("source-tags", "FILE", more.source_tags, "And for each source word to this one");
  options.flag("json", more.json, "Print JSON Lines, with an interval and each word's probability and place");
  options.flag("show", more.show, "Print each translation too, with its bad words marked");
  options.number("interval", more.interval, {0.01, 0.999},
                 "Print the interval that holds this share of the labels, such as 0.9");
  options.number("triage", more.triage, "Print pass or review; X is the worst label that needs no review");
  options
      .number("error-rate", more.error_rate, {1e-6, 0.999},
              "The share of the passed segments that may be worse")
      .needs("triage");
  options.path("review", "FILE", more.review,
               "Write a CSV of the segments that need review, the worst first");
  options.path("submission", "FILE", more.submission,
               "Write WMT's four columns; the file's name is the method's");
  add_compute_options(options, wanted->compute, /*inference=*/true);
  const auto check = [wanted](const Action::Ready& ready) {
    require_sound(*wanted);
    if (ready(wanted->model)) {
      const StoredModel model(wanted->model);
      model.verify();
      if (!wanted->corpus.empty() && ready(wanted->corpus)) require_corpus_apart(*wanted, model.config);
    }
    const auto is_there = [&](const fs::path& file) {
      return file.empty() || (ready(file) && !is_pipe(file));
    };
    if (wanted->corpus.empty() && is_there(wanted->sources) && is_there(wanted->translations))
      read_translations(wanted->sources, wanted->translations, wanted->read, [](const QeRow&) {});
  };
  return {[wanted](const World& world) { score(*wanted, world); }, check};
}

}  // namespace qestrel
