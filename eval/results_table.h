#pragma once

// An evaluation's figures as text.

#include "eval/evaluation.h"

namespace qestrel {

// A row for each system, with its intervals under it; then the p-values, if there are several.
std::string results_table(const Evaluation& evaluation);
std::string results_json_lines(const Evaluation& evaluation);

std::string figure_text(std::optional<double> value, const MetricName& metric);
std::string p_value_text(std::optional<double> value);

constexpr const char* kTestsNote =
    "Two-sided p-values: Williams' test for correlations, and a paired bootstrap for the rest.";

}  // namespace qestrel
