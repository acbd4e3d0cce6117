#include "eval/html/curves.h"

#include <cmath>
#include <map>

#include "support/lines.h"
#include "support/stored.h"
#include "support/text.h"

namespace qestrel {

std::vector<Chart> learning_curves(const std::string& name, const fs::path& log) {
  std::map<std::string, Series> curves;
  for (LineReader reader(log); reader.next();) {
    const Json line = parse_json(reader.line());
    if (!line.is_object() || !line.value("step", Json()).is_number()) continue;  // As a kill leaves it
    for (const auto& item : line.items()) {
      if (item.value().is_number()) curves[item.key()].points.push_back({line["step"], item.value()});
    }
  }
  const auto chart = [&](const std::string& y_name, std::initializer_list<const char*> keys) {
    Chart result = {name, "step", y_name};
    for (const char* key : keys) {
      if (curves.contains(key)) result.series.push_back({key, result.series.size(), curves[key].points});
    }
    return result;
  };
  return {chart("loss", {"loss", "dev_loss"}),
          chart("loss of the tags", {"tag_loss", "gap_loss", "source_tag_loss"}),
          chart("Pearson's r on dev", {"dev_pearson"})};
}

Chart predicted_against_true(const Evaluation& evaluation, size_t system) {
  const SystemResult& result = evaluation.systems[system];
  Series cloud = {.colour = system};
  for (size_t i = 0; i < evaluation.segments; ++i)
    cloud.points.push_back({evaluation.gold.scores.values[i], result.labels.scores.values[i]});
  return {result.name, "true", "predicted", {cloud}, true};
}

// Eight groups of about equal size, each at its mean length.
Chart error_by_length(const Evaluation& evaluation) {
  std::map<size_t, std::vector<size_t>> by_length;
  for (size_t i = 0; i < evaluation.translations.size(); ++i)
    by_length[split(evaluation.translations[i]).size()].push_back(i);
  Chart chart = {"Error by length", "words in the translation", "mean absolute error"};
  for (const SystemResult& system : evaluation.systems) {
    Series series = {system.name, chart.series.size()};
    Series::Point sum = {};
    size_t grouped = 0;
    size_t seen = 0;
    for (const auto& [length, segments] : by_length) {
      for (const size_t i : segments) {
        sum = {sum.x + double(length),
               sum.y + std::abs(system.labels.scores.values[i] - evaluation.gold.scores.values[i])};
      }
      seen += segments.size();
      if (8 * seen / evaluation.segments == 8 * grouped / evaluation.segments) continue;
      series.points.push_back({sum.x / double(seen - grouped), sum.y / double(seen - grouped)});
      sum = {};
      grouped = seen;
    }
    chart.series.push_back(series);
  }
  return chart;
}

Chart triage_chart(const Evaluation& evaluation, const Tolerance& tolerance) {
  Chart chart = {"Triage", "% of all segments that skip review",
                 fmt::format("% of those worse than {:.3g}", tolerance.label)};
  for (const SystemResult& system : evaluation.systems) {
    std::vector<Calibration::Point> points(evaluation.segments);
    for (size_t i = 0; i < points.size(); ++i)
      points[i] = {system.labels.scores.values[i], evaluation.gold.scores.values[i]};
    Series series = {system.name, chart.series.size()};
    for (const TriageStep& step : triage_curve(points, tolerance)) {
      const double share = 100 * double(step.passed) / double(points.size());
      if (share >= 1) series.points.push_back({share, 100 * double(step.errors) / double(step.passed)});
    }
    chart.series.push_back(series);
  }
  return chart;
}

}  // namespace qestrel
