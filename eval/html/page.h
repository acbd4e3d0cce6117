#pragma once

#include "eval/evaluation.h"

namespace qestrel {

struct PageOptions {
  struct Run {
    std::string name;
    fs::path log;
  };

  std::vector<Run> runs;            // For their learning curves
  std::optional<double> tolerance;  // The worst label that needs no review; empty for the median
  bool higher_is_better = false;
};

// The whole report as one file, without scripts and without anything to fetch.
std::string report_page(const Evaluation& evaluation, const PageOptions& options);

}  // namespace qestrel
