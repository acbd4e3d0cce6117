#pragma once

// The charts of the report.

#include "eval/evaluation.h"
#include "eval/html/chart.h"
#include "eval/triage.h"

namespace qestrel {

// From a run's log.jsonl: its losses, and its Pearson's r on dev if it has that.
std::vector<Chart> learning_curves(const std::string& name, const fs::path& log);

Chart predicted_against_true(const Evaluation& evaluation, size_t system);
Chart error_by_length(const Evaluation& evaluation);
Chart triage_chart(const Evaluation& evaluation, const Tolerance& tolerance);

}  // namespace qestrel
