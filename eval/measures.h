#pragma once

#include "eval/evaluation.h"

namespace qestrel {

// The metrics that an evaluation's files allow, and how a system's figures for them come about.
class Measures {
 public:
  Measures(const Evaluation& evaluation, Convention convention);

  // With gold scores, Pearson and Spearman are the first two.
  std::vector<MetricName> metrics() const;

  // It refers to `system`.
  Measure of(const SystemResult& system) const;

 private:
  const Labels& gold_;
  Convention convention_;
  bool coverage_ = false;
  std::vector<TagKind> kinds_;
};

}  // namespace qestrel
