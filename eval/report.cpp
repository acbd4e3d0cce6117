#include "eval/report.h"

#include <algorithm>

#include "eval/score_file.h"
#include "support/stored.h"
#include "support/text.h"

namespace qestrel {

std::vector<SystemResult> evaluate_files(const fs::path& gold, const std::vector<fs::path>& predictions,
                                         Convention convention, const ReadOptions& options) {
  const ScoreFile gold_file(gold, label_column(), options);
  std::vector<SystemResult> results;
  for (const auto& path : predictions) {
    const ScoreFile file(path, prediction_column(), options);
    const Scores predicted = file.by_segment();
    const Scores labels = file.is_numbered() ? gold_file.by_segment() : gold_file.by_row();
    if (predicted.values.size() != labels.values.size()) {
      throw InputError("{} has {} scores but {} has {}", path.string(),
                       with_commas(std::ssize(predicted.values)), gold.string(),
                       with_commas(std::ssize(labels.values)));
    }
    results.push_back({path.string(), labels.values.size(), evaluate(labels, predicted, convention)});
  }
  return results;
}

std::string results_table(const std::vector<SystemResult>& results) {
  const auto cell = [](std::optional<double> value, int decimals) {
    return value ? fmt::format("{:.{}f}", *value, decimals) : "undefined";
  };
  constexpr std::string_view kRow = "{:>9} {:>9} {:>9} {:>9} {:>9} {:>9}  {}\n";
  std::string table =
      fmt::format(kRow, "Pearson", "Spearman", "MAE", "RMSE", "DeltaAvg", "segments", "scores");
  for (const auto& [name, segments, metrics] : results) {
    table +=
        fmt::format(kRow, cell(metrics.pearson, 4), cell(metrics.spearman, 4), cell(metrics.mae, 4),
                    cell(metrics.rmse, 4), cell(metrics.delta_avg, 2), with_commas(int64_t(segments)), name);
  }
  return table;
}

std::string results_json_lines(const std::vector<SystemResult>& results) {
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  std::string lines;
  for (const auto& [name, segments, metrics] : results) {
    const Json line = {{"pred", name},
                       {"segments", segments},
                       {"pearson", or_null(metrics.pearson)},
                       {"spearman", or_null(metrics.spearman)},
                       {"mae", metrics.mae},
                       {"rmse", metrics.rmse},
                       {"delta_avg", or_null(metrics.delta_avg)}};
    lines += line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }
  return lines;
}

}  // namespace qestrel
