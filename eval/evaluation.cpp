#include "eval/evaluation.h"

#include <numeric>

#include "eval/label_file.h"
#include "eval/measures.h"
#include "eval/williams.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/text.h"

namespace qestrel {
namespace {

std::vector<std::string> read_text(const fs::path& path, const ReadOptions& options) {
  std::vector<std::string> lines;
  if (path.empty()) return lines;
  for (LineReader reader(options.file(path)); reader.next();) lines.push_back(reader.field().text());
  return lines;
}

// Blank lines at the very end do not count.
void drop_last_blanks(std::vector<std::string>& lines, size_t least) {
  while (lines.size() > least && trim(lines.back()).empty()) lines.pop_back();
}

void fit_text(std::vector<std::string>& lines, const fs::path& path, const Evaluation& evaluation) {
  drop_last_blanks(lines, evaluation.segments);
  if (path.empty() || lines.size() == evaluation.segments) return;
  throw InputError("{} has {} lines but {} has {}", path.string(), with_commas(std::ssize(lines)),
                   evaluation.gold_name, with_commas(int64_t(evaluation.segments)));
}

std::vector<size_t> word_counts(const Evaluation& evaluation, std::vector<const LabelFile*> tagged) {
  std::vector<size_t> words(evaluation.translations.size());
  std::ranges::transform(evaluation.translations, words.begin(),
                         [](const std::string& line) { return split(line).size(); });
  if (!words.empty()) return words;
  words = count_words(tagged);
  if (words.size() < 20 && words.front() != tagged.front()->tag_lines().front().size())
    tell("Every second tag counts as a gap's. If these are not WMT's 2N + 1 tags, give --mt.");
  if (evaluation.segments == 0 || words.size() == evaluation.segments) return words;
  throw InputError("{} has {} lines of tags, but there are {} segments; if the last are empty, give --mt",
                   tagged.front()->path().string(), with_commas(std::ssize(words)),
                   with_commas(int64_t(evaluation.segments)));
}

// In the order of the gold file's rows.
Labels scores_in(const LabelFile& file, const ScoreFile& gold, const Evaluation& evaluation) {
  const auto& scores = file.scores();
  if (!scores)
    throw InputError("{} holds word tags, but {} holds scores", file.path().string(), evaluation.gold_name);
  const Scores values = scores->by_segment();
  if (values.values.size() != evaluation.segments) {
    throw InputError("{} has {} scores but {} has {}", file.path().string(),
                     with_commas(std::ssize(values.values)), evaluation.gold_name,
                     with_commas(int64_t(evaluation.segments)));
  }
  return {scores->is_numbered() ? gold.in_row_order(values) : values, file.intervals()};
}

// With gold scores, a system need not have tags.
void add_tags(const LabelFile& gold, const std::vector<LabelFile>& files, Evaluation& evaluation) {
  std::vector<const LabelFile*> tagged = {&gold};
  for (const LabelFile& file : files) tagged.push_back(&file);
  std::erase_if(tagged, [](const LabelFile* file) { return file->tag_lines().empty(); });
  if (tagged.empty()) return;
  const std::vector<size_t> words = word_counts(evaluation, tagged);
  evaluation.segments = words.size();
  if (tagged.front() == &gold) evaluation.gold.tags = gold.tags_of(words);
  for (size_t i = 0; i < files.size(); ++i) {
    if (!files[i].tag_lines().empty() || evaluation.gold.scores.values.empty())
      evaluation.systems[i].labels.tags = files[i].tags_of(words);
  }
}

Evaluation read_files(const EvalOptions& options) {
  const LabelFile gold(options.gold, label_column(), options.read);
  Evaluation evaluation = {.gold_name = options.gold,
                           .sources = read_text(options.sources, options.read),
                           .translations = read_text(options.translations, options.read)};
  std::vector<LabelFile> files;
  const auto& labels = gold.scores();
  if (labels) {
    evaluation.gold.scores = labels->by_row();
    evaluation.higher_is_better = labels->is_of_quality();
    evaluation.segments = evaluation.gold.scores.values.size();
    fit_text(evaluation.translations, options.translations, evaluation);
  } else if (!options.gold_tags.empty()) {
    throw InputError("--gold-tags goes beside gold scores, but {} holds tags itself", evaluation.gold_name);
  } else {
    drop_last_blanks(evaluation.translations, gold.tag_lines().size());
  }
  for (const fs::path& path : options.predictions) {
    files.emplace_back(path, prediction_column(), options.read);
    evaluation.systems.push_back({path, labels ? scores_in(files.back(), *labels, evaluation) : Labels()});
  }
  if (options.gold_tags.empty()) {
    add_tags(gold, files, evaluation);
  } else {
    const LabelFile tags(options.gold_tags, label_column(), options.read);
    if (tags.tag_lines().empty()) throw InputError("--gold-tags {} holds no word tags", tags.path().string());
    add_tags(tags, files, evaluation);
  }
  fit_text(evaluation.sources, options.sources, evaluation);
  return evaluation;
}

Figures p_values(const Evaluation& evaluation, const Comparison& pair,
                 const std::vector<Bootstrap>& bootstraps, Convention convention) {
  const SystemResult& first = evaluation.systems[pair.first];
  const SystemResult& second = evaluation.systems[pair.second];
  Figures values(evaluation.metrics.size());
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = bootstraps[pair.first].p_value(i, bootstraps[pair.second]);
  if (evaluation.gold.scores.values.empty()) return values;
  const Metrics mutual = evaluate(first.labels.scores, second.labels.scores, convention);
  for (size_t i = 0; const std::optional<double> between : {mutual.pearson, mutual.spearman}) {
    const auto ours = first.figures[i];
    const auto theirs = second.figures[i];
    values[i++] = ours && theirs && between ? williams_p_value(*ours, *theirs, *between, evaluation.segments)
                                            : std::nullopt;
  }
  return values;
}

int64_t resamples_for(size_t segments, const EvalOptions& options) {
  constexpr int64_t kMany = 50'000;
  if (options.resamples >= 0) return options.resamples;
  if (segments <= kMany) return 1000;
  tell(fmt::format("Over {} segments get confidence intervals only with --resamples.", with_commas(kMany)));
  return 0;
}

}  // namespace

Evaluation evaluate_files(const EvalOptions& options) {
  Evaluation evaluation = read_files(options);
  evaluation.resamples = resamples_for(evaluation.segments, options);
  const Measures measures(evaluation, options.convention);
  evaluation.metrics = measures.metrics();
  std::vector<size_t> all(evaluation.segments);
  std::ranges::iota(all, 0);
  std::vector<Bootstrap> bootstraps;
  for (SystemResult& system : evaluation.systems) {
    const Measure measure = measures.of(system);
    system.figures = measure(all);
    bootstraps.emplace_back(measure, all.size(), evaluation.resamples, options.threads);
    for (size_t i = 0; i < system.figures.size(); ++i)
      system.intervals.push_back(bootstraps.back().interval(i));
  }
  for (size_t first = 0; first < bootstraps.size(); ++first) {
    for (size_t second = first + 1; second < bootstraps.size(); ++second) {
      evaluation.comparisons.push_back(
          {first, second, p_values(evaluation, {first, second}, bootstraps, options.convention)});
    }
  }
  return evaluation;
}

}  // namespace qestrel
