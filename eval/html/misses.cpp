#include "eval/html/misses.h"

#include <cmath>
#include <numeric>

#include "eval/tag_metrics.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr size_t kShown = 10;

std::string marks_of(const Labels& gold, const Labels& predicted, size_t segment, TagKind kind,
                     size_t place) {
  const auto is_bad = [&](const Labels& labels) {
    return !labels.tags.empty() && !labels.tags[segment][kind].empty() &&
           labels.tags[segment][kind][place] != 0;
  };
  return std::string(trim(std::string(is_bad(gold) ? "gold" : "") + (is_bad(predicted) ? " predicted" : "")));
}

Html marked_words(const Evaluation& evaluation, const SystemResult& system, size_t segment) {
  const auto words = split(evaluation.translations[segment]);
  Html html;
  for (size_t i = 0; i <= words.size(); ++i) {
    const std::string gap = marks_of(evaluation.gold, system.labels, segment, kGaps, i);
    if (!gap.empty()) html += Html(R"(<mark class="gap {}" title="Words are missing">+</mark> )", gap);
    if (i == words.size()) break;
    const std::string word = marks_of(evaluation.gold, system.labels, segment, kWords, i);
    html += word.empty() ? Html("{} ", words[i]) : Html(R"(<mark class="{}">{}</mark> )", word, words[i]);
  }
  return html;
}

double miss_of(const Evaluation& evaluation, const SystemResult& system, size_t segment) {
  if (!evaluation.gold.scores.values.empty())
    return std::abs(system.labels.scores.values[segment] - evaluation.gold.scores.values[segment]);
  const Confusion counts =
      Confusion::of(evaluation.gold.tags[segment][kWords], system.labels.tags[segment][kWords]);
  return double(counts.missed + counts.false_alarms);
}

}  // namespace

Html worst_misses(const Evaluation& evaluation, const SystemResult& system) {
  std::vector<size_t> order(evaluation.segments);
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t segment) { return miss_of(evaluation, system, segment); });
  order.resize(std::min(order.size(), kShown));
  const bool scored = !evaluation.gold.scores.values.empty();
  Html rows(R"(<tr><th>line</th>{}<th class="text">text</th></tr>)",
            scored ? Html("<th>true</th><th>predicted</th>") : Html("<th>wrong tags</th>"));
  for (const size_t segment : order) {
    Html text;
    if (!evaluation.sources.empty())
      text += Html(R"(<p class="source" dir="auto">{}</p>)", evaluation.sources[segment]);
    if (!evaluation.translations.empty())
      text += Html(R"(<p dir="auto">{}</p>)", marked_words(evaluation, system, segment));
    const Html figures = scored
                             ? Html("<td>{:.3f}</td><td>{:.3f}</td>", evaluation.gold.scores.values[segment],
                                    system.labels.scores.values[segment])
                             : Html("<td>{}</td>", miss_of(evaluation, system, segment));
    rows += Html(R"(<tr><td>{}</td>{}<td class="text">{}</td></tr>)", segment + 1, figures, text);
  }
  return Html(R"(<table class="misses">{}</table>)", rows);
}

}  // namespace qestrel
