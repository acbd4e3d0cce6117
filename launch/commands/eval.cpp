#include <memory>

#include "eval/report.h"
#include "eval/score_file.h"
#include "launch/command.h"
#include "support/staged.h"

namespace qestrel {

Action eval_command(Options& options) {
  struct Given {
    fs::path gold;
    std::vector<fs::path> predictions;
    fs::path out;
    bool wmt15 = false;
    bool json = false;
  };
  auto given = std::make_shared<Given>();
  options.path("gold", "FILE", given->gold, "The labels: one a line, or WMT's four columns").required();
  options.paths("pred", "FILE", given->predictions, "Each system's scores, in either form").required();
  options.flag("wmt15", given->wmt15, "Break ties and round errors as the WMT15 to WMT17 script did");
  options.flag("json", given->json, "Print a JSON object for each system");
  options.path("out", "FILE", given->out, "Write what is printed to this file too");
  const auto run = [given] {
    const auto results = evaluate_files(given->gold, given->predictions,
                                        given->wmt15 ? Convention::kWmt15 : Convention::kStandard);
    const std::string text = given->json ? results_json_lines(results) : results_table(results);
    if (!given->out.empty()) write_file(given->out, text);
    print_result(text);
  };
  return {.run = [run](const World& world) { world.on_root_at_length(run); },
          .check =
              [given](const Action::Ready& ready) {
                if (ready(given->gold) && !is_pipe(given->gold)) read_scores(given->gold);
              }};
}

}  // namespace qestrel
