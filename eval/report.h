#pragma once

#include <string>
#include <vector>

#include "eval/metrics.h"
#include "support/read_options.h"

namespace qestrel {

struct SystemResult {
  std::string name;
  size_t segments = 0;
  Metrics metrics;
};

std::vector<SystemResult> evaluate_files(const fs::path& gold, const std::vector<fs::path>& predictions,
                                         Convention convention, const ReadOptions& options);

std::string results_table(const std::vector<SystemResult>& results);
std::string results_json_lines(const std::vector<SystemResult>& results);

}  // namespace qestrel
