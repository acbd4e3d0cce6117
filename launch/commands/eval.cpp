#include <memory>

#include "eval/report.h"
#include "launch/command.h"

namespace qestrel {

Action eval_command(Options& options) {
  struct Given {
    fs::path gold;
    std::vector<fs::path> predictions;
    bool wmt15 = false;
    bool json = false;
  };
  auto given = std::make_shared<Given>();
  options.path("gold", "FILE", given->gold, "The labels: one a line, or WMT's four columns").required();
  options.paths("pred", "FILE", given->predictions, "Each system's scores, in either form").required();
  options.flag("wmt15", given->wmt15, "Break ties and round errors as the WMT15 to WMT17 script did");
  options.flag("json", given->json, "Print a JSON object for each system");
  return [given](const World& world) {
    world.on_root([&] {
      const auto results = evaluate_files(given->gold, given->predictions,
                                          given->wmt15 ? Convention::kWmt15 : Convention::kStandard);
      print_result(given->json ? results_json_lines(results) : results_table(results));
    });
  };
}

}  // namespace qestrel
