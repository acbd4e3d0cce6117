#include <memory>

#include "eval/report.h"
#include "eval/score_file.h"
#include "launch/command.h"
#include "launch/shared_options.h"
#include "support/staged.h"

namespace qestrel {

Action eval_command(Options& options) {
  struct Given {
    fs::path gold;
    std::vector<fs::path> predictions;
    ReadOptions read;
    fs::path out;
    bool wmt15 = false;
    bool json = false;
  };
  auto given = std::make_shared<Given>();
  options.path("gold", "FILE", given->gold, "The labels: one a line, WMT's four columns, or a table")
      .required();
  options.paths("pred", "FILE", given->predictions, "Each system's scores, in any such form").required();
  add_read_options(options, given->read, {"SCORE"});
  options.flag("wmt15", given->wmt15, "Break ties and round errors as the WMT15 to WMT17 script did");
  options.flag("json", given->json, "Print a JSON object for each system");
  options.path("out", "FILE", given->out, "Write what is printed to this file too");
  const auto run = [given] {
    std::vector<fs::path> inputs = given->predictions;
    inputs.push_back(given->gold);
    given->read.require_among(inputs);
    const auto results =
        evaluate_files(given->gold, given->predictions,
                       given->wmt15 ? Convention::kWmt15 : Convention::kStandard, given->read);
    const std::string text = given->json ? results_json_lines(results) : results_table(results);
    if (!given->out.empty()) write_file(given->out, text);
    print_result(text);
  };
  return {.run = [run](const World& world) { world.on_root_at_length(run); },
          .check =
              [given](const Action::Ready& ready) {
                if (ready(given->gold) && !is_pipe(given->gold))
                  ScoreFile(given->gold, label_column(), given->read).by_row();
              }};
}

}  // namespace qestrel
