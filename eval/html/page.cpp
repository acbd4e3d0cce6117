#include "eval/html/page.h"

#include "eval/html/curves.h"
#include "eval/html/misses.h"
#include "eval/results_table.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Qestrel report</title>
<style>
:root { color-scheme: light dark; --faint: #8883; --quiet: color-mix(in srgb, currentColor 68%, transparent) }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { margin: 1.8em 0 .4em; border-bottom: 1px solid var(--faint) }
h3 { font-size: 1em }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .35em .6em; border-bottom: 1px solid var(--faint); text-align: right; vertical-align: top; white-space: nowrap }
.text { text-align: left; white-space: normal; min-width: 10em }
.misses, .misses .text { width: 100% }
td p { margin: 0 0 .2em }
small, .source, .note { color: var(--quiet) }
small { display: block; font-size: .75em }
i { display: inline-block; width: .75em; height: .75em; margin-right: .4em; border-radius: 2px }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 340px), 1fr)); gap: 1em 1.5em }
figure, figure p { margin: 0; font-size: .9em }
figure span { display: inline-block; margin-right: .8em }
figcaption { font-weight: 600 }
svg { font-size: 14px; fill: none; stroke-linecap: round; stroke-linejoin: round }
text { fill: var(--quiet); text-anchor: middle }
.y { text-anchor: end }
.grid { stroke: var(--faint) }
.diagonal { stroke: #888; stroke-dasharray: 4 4 }
.cloud { stroke-width: 4; stroke-opacity: .3 }
.dots { stroke-width: 7 }
polyline { stroke-width: 2 }
mark { background: none; color: inherit }
mark.predicted { background: #e69f0066 }
mark.gold { text-decoration: underline 2px #e0301e; text-underline-offset: 3px }
</style></head>
)";

Html header_row(const Evaluation& evaluation) {
  Html cells;
  for (const MetricName& metric : evaluation.metrics) cells += Html("<th>{}</th>", metric.title);
  return Html("<tr><th></th>{}</tr>", cells);
}

Html figures(const Evaluation& evaluation) {
  Html rows = header_row(evaluation);
  for (size_t number = 0; const SystemResult& system : evaluation.systems) {
    Html cells;
    for (size_t i = 0; const MetricName& metric : evaluation.metrics) {
      const auto& interval = system.intervals[i];
      cells += Html("<td>{}{}</td>", figure_text(system.figures[i++], metric),
                    interval ? Html("<small>{}</small><small>{}</small>", figure_text(interval->low, metric),
                                    figure_text(interval->high, metric))
                             : Html());
    }
    rows += Html(R"(<tr><th class="text">{}{}</th>{}</tr>)", swatch(number++), system.name, cells);
  }
  Html html(R"(<h2>Figures</h2><div class="wide"><table>{}</table></div>)", rows);
  if (evaluation.resamples > 0) {
    html += Html(
        R"(<p class="note">Under each figure stand the ends of its 95% interval, from {} resamples.</p>)",
        with_commas(evaluation.resamples));
  }
  return html;
}

Html differences(const Evaluation& evaluation) {
  if (evaluation.comparisons.empty()) return {};
  Html rows = header_row(evaluation);
  for (const auto& [first, second, p_values] : evaluation.comparisons) {
    Html cells;
    for (const auto p : p_values)
      cells += Html(p.value_or(1) < 0.05 ? "<td><b>{}</b></td>" : "<td>{}</td>", p_value_text(p));
    rows += Html(R"(<tr><td class="text">{}{}<br>{}{}</td>{}</tr>)", swatch(first),
                 evaluation.systems[first].name, swatch(second), evaluation.systems[second].name, cells);
  }
  return Html(
      R"(<h2>Are the differences real?</h2><div class="wide"><table>{}</table></div><p class="note">{} Those under 0.05 are bold.</p>)",
      rows, kTestsNote);
}

Html section(const char* title, const std::vector<Chart>& charts, const std::string& note = "") {
  Html drawn;
  for (const Chart& chart : charts) drawn += draw(chart);
  return Html(R"(<h2>{}</h2><div class="charts">{}</div><p class="note">{}</p>)", title, drawn, note);
}

Html score_charts(const Evaluation& evaluation, const PageOptions& options) {
  std::vector<double> labels = evaluation.gold.scores.values;
  if (labels.empty()) return {};
  std::vector<Chart> clouds;
  clouds.reserve(evaluation.systems.size());
  for (size_t i = 0; i < evaluation.systems.size(); ++i)
    clouds.push_back(predicted_against_true(evaluation, i));
  std::ranges::sort(labels);
  const Tolerance tolerance = {options.tolerance.value_or(labels[labels.size() / 2]),
                               options.higher_is_better || evaluation.higher_is_better};
  const std::string note = fmt::format(
      "In triage, the segments with the best scores skip their review. Those with a label {} {:.3g}{} would "
      "have needed it.{}",
      tolerance.higher_is_better ? "under" : "over", tolerance.label,
      options.tolerance ? "" : ", the median,",
      evaluation.translations.empty() ? " Error by length needs --mt." : "");
  Html html = section("Predicted against true scores", clouds);
  html +=
      section("Length and triage", {error_by_length(evaluation), triage_chart(evaluation, tolerance)}, note);
  return html;
}

Html misses(const Evaluation& evaluation) {
  Html html(
      R"(<h2>The worst misses</h2><p class="note">{}</p>)",
      evaluation.translations.empty()
          ? Html("Their text needs --src and --mt.")
          : Html(
                R"(Where there are tags, a word is <mark class="gold">BAD in the gold tags</mark>, )"
                R"(<mark class="predicted">BAD for the system</mark>, or <mark class="gold predicted">both</mark>. A + marks missing words.)"));
  for (size_t number = 0; const SystemResult& system : evaluation.systems)
    html += Html("<h3>{}{}</h3>{}", swatch(number++), system.name, worst_misses(evaluation, system));
  return html;
}

}  // namespace

std::string report_page(const Evaluation& evaluation, const PageOptions& options) {
  Html body("<h1>Qestrel report</h1><p>{} segments, against {}</p>",
            with_commas(int64_t(evaluation.segments)), evaluation.gold_name);
  std::vector<Chart> curves;
  for (const auto& [name, log] : options.runs)
    std::ranges::move(learning_curves(name, log), std::back_inserter(curves));
  for (const Html& part : {figures(evaluation), differences(evaluation),
                           curves.empty() ? Html() : section("Learning curves", curves),
                           score_charts(evaluation, options), misses(evaluation)})
    body += part;
  return kHead + Html("<body>{}</body></html>\n", body).str();
}

}  // namespace qestrel
