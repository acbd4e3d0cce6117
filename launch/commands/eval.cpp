#include <memory>

#include "eval/html/page.h"
#include "eval/label_file.h"
#include "eval/results_table.h"
#include "launch/command.h"
#include "launch/shared_options.h"
#include "support/output_file.h"
#include "trainer/stored/run_folder.h"

namespace qestrel {
namespace {

struct Given {
  EvalOptions eval;
  PageOptions page;
  std::vector<fs::path> runs;
  fs::path html;
  fs::path out;
  bool wmt15 = false;
  bool json = false;
};

void require_sound(const Given& given) {
  const EvalOptions& eval = given.eval;
  std::vector<fs::path> inputs = eval.predictions;
  inputs.insert(inputs.end(), {eval.gold, eval.gold_tags, eval.sources, eval.translations});
  eval.read.require_among(inputs);
  require_apart({given.out, given.html}, inputs);
}

void evaluate_given(Given given) {
  require_sound(given);
  EvalOptions& eval = given.eval;
  for (const fs::path& run : given.runs) {
    given.page.runs.push_back({run, RunFolder(run).log()});
    if (!fs::exists(given.page.runs.back().log))
      throw InputError("--run {} is not a run: it has no log", run.string());
  }
  eval.convention = given.wmt15 ? Convention::kWmt15 : Convention::kStandard;
  eval.threads = allowed_cores();
  const Evaluation evaluation = evaluate_files(eval);
  const std::string text = given.json ? results_json_lines(evaluation) : results_table(evaluation);
  if (!given.html.empty()) {
    OutputFile page(given.html);
    page.write(report_page(evaluation, given.page));
    page.commit();
  }
  if (!given.out.empty()) write_file(given.out, text);
  print_result(text);
}

}  // namespace

Action eval_command(Options& options) {
  auto given = std::make_shared<Given>();
  EvalOptions& eval = given->eval;
  options
      .path("gold", "FILE", eval.gold,
            "The labels: one a line, WMT's four columns, or a table; or lines of tags")
      .required();
  options.paths("pred", "FILE", eval.predictions, "Each system's, in any such form or from score --json")
      .required();
  options.path("gold-tags", "FILE", eval.gold_tags,
               "Beside gold scores: for the tags of score --json, and the report");
  options.path("mt", "FILE", eval.translations,
               "The translations: for the report, and to tell words from gaps");
  options.path("src", "FILE", eval.sources, "Their sources, for the report");
  add_read_options(options, eval.read, {"SCORE"});
  options.flag("wmt15", given->wmt15, "Break ties and round errors as the WMT15 to WMT17 script did");
  options.integer("resamples", eval.resamples, {0, 1e6},
                  "Of the bootstrap (default 1000, and 0 for over 50,000 segments)");
  options.flag("json", given->json, "Print a JSON object for each system");
  options.path("out", "FILE", given->out, "Write what is printed to this file too");
  options.path("html", "FILE", given->html, "Write a report with charts, which needs no other file");
  options.paths("run", "RUN", given->runs, "Runs whose learning curves it shows").needs("html");
  options
      .number("triage", given->page.tolerance,
              "For its triage curve: the worst label that needs no review (default: the median)")
      .needs("html");
  options.flag("higher-is-better", given->page.higher_is_better, "For that too: the labels measure quality");
  return {.run = [given](const World& world) { world.on_root_at_length([&] { evaluate_given(*given); }); },
          .check =
              [given](const Action::Ready& ready) {
                require_sound(*given);
                for (const fs::path& gold : {given->eval.gold, given->eval.gold_tags}) {
                  if (gold.empty() || !ready(gold) || is_pipe(gold)) continue;
                  const LabelFile file(gold, label_column(), given->eval.read);
                  if (const auto& scores = file.scores()) scores->by_row();
                }
              }};
}

}  // namespace qestrel
