#pragma once

#include <string>

#include "eval/bootstrap.h"
#include "eval/metrics.h"
#include "support/read_options.h"

namespace qestrel {

struct EvalOptions {
  fs::path gold;  // Scores or tags
  std::vector<fs::path> predictions;
  fs::path gold_tags;  // Beside gold scores. This and the texts may be empty
  fs::path sources;
  fs::path translations;
  ReadOptions read;
  Convention convention = Convention::kStandard;
  int64_t resamples = -1;  // Negative: 1,000, or none for so many segments that they would take long
  int threads = 1;
};

struct MetricName {
  std::string key;  // In JSON
  std::string title;
  int decimals = 4;
};

// What a file says of the segments. Each part is empty if it says nothing of the kind.
struct Labels {
  Scores scores;
  std::vector<Interval> intervals;
  std::vector<ByKind<Tags>> tags;
};

struct SystemResult {
  std::string name;
  Labels labels;

  // These have an element for each metric.
  Figures figures;
  std::vector<std::optional<Interval>> intervals;
};

struct Comparison {
  size_t first;
  size_t second;
  Figures p_values;  // By Williams' test for correlations, and by a paired bootstrap for the rest
};

struct Evaluation {
  std::string gold_name;
  size_t segments = 0;
  Labels gold;
  bool higher_is_better = false;     // By the name of the gold column
  std::vector<std::string> sources;  // Empty if not given
  std::vector<std::string> translations;
  int64_t resamples = 0;
  std::vector<MetricName> metrics;
  std::vector<SystemResult> systems;
  std::vector<Comparison> comparisons;  // Of each two
};

Evaluation evaluate_files(const EvalOptions& options);

}  // namespace qestrel
