#include "eval/results_table.h"

#include "support/stored.h"
#include "support/text.h"

namespace qestrel {
namespace {

using Cell = std::function<std::string(size_t metric)>;

std::string row(const Evaluation& evaluation, const Cell& cell, const std::string& segments,
                const std::string& name) {
  std::string line;
  for (size_t i = 0; i < evaluation.metrics.size(); ++i)
    line += fmt::format("{:>{}} ", cell(i), std::max<size_t>(evaluation.metrics[i].title.size(), 9));
  return line + fmt::format("{:>9}  {}\n", segments, name);
}

Json by_metric(const Evaluation& evaluation, const Figures& figures) {
  Json object = Json::object();
  for (size_t i = 0; i < figures.size(); ++i) object[evaluation.metrics[i].key] = figures[i];
  return object;
}

}  // namespace

std::string figure_text(std::optional<double> value, const MetricName& metric) {
  return value ? fmt::format("{:.{}f}", *value, metric.decimals) : "undefined";
}

std::string p_value_text(std::optional<double> value) {
  if (!value) return "-";
  return *value < 1e-4 ? "<0.0001" : fmt::format("{:.4f}", *value);
}

std::string results_table(const Evaluation& evaluation) {
  const std::vector<MetricName>& metrics = evaluation.metrics;
  std::string table = row(
      evaluation, [&](size_t i) { return metrics[i].title; }, "segments",
      evaluation.gold.scores.values.empty() ? "tags" : "scores");
  for (const SystemResult& system : evaluation.systems) {
    table += row(
        evaluation, [&](size_t i) { return figure_text(system.figures[i], metrics[i]); },
        with_commas(int64_t(evaluation.segments)), system.name);
    if (evaluation.resamples == 0) continue;
    for (const bool low : {true, false}) {
      const auto end = [&](size_t i) {
        const auto& interval = system.intervals[i];
        return interval ? figure_text(low ? interval->low : interval->high, metrics[i]) : "-";
      };
      table += row(evaluation, end, "", low ? "  95% interval: from" : "                to");
    }
  }
  if (!evaluation.comparisons.empty()) table += fmt::format("\n{}\n", kTestsNote);
  for (const Comparison& pair : evaluation.comparisons) {
    table += row(
        evaluation, [&](size_t i) { return p_value_text(pair.p_values[i]); }, "",
        evaluation.systems[pair.first].name + " against " + evaluation.systems[pair.second].name);
  }
  return table;
}

std::string results_json_lines(const Evaluation& evaluation) {
  std::string lines;
  for (size_t number = 0; number < evaluation.systems.size(); ++number) {
    const SystemResult& system = evaluation.systems[number];
    Json line = {{"pred", system.name}, {"segments", evaluation.segments}};
    line.update(by_metric(evaluation, system.figures));
    for (size_t i = 0; evaluation.resamples > 0 && i < evaluation.metrics.size(); ++i) {
      const auto& interval = system.intervals[i];
      line["intervals"][evaluation.metrics[i].key] = interval ? Json{interval->low, interval->high} : Json();
    }
    for (const auto& [first, second, p_values] : evaluation.comparisons) {
      if (first != number && second != number) continue;
      line["against"].push_back({{"pred", evaluation.systems[first == number ? second : first].name},
                                 {"p_values", by_metric(evaluation, p_values)}});
    }
    lines += line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }
  return lines;
}

}  // namespace qestrel
