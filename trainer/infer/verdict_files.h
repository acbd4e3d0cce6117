#pragma once

#include "support/output_file.h"
#include "trainer/infer/verdicts.h"

namespace qestrel {

// The files that `score` writes beside its scores. They appear with commit().
class VerdictFiles {
 public:
  VerdictFiles(const VerdictOptions& options, const Verdicts& verdicts);

  void add(const std::vector<SegmentPair>& pairs, const std::vector<Estimate>& estimates);
  void commit();

 private:
  struct Row {
    double score;
    std::string cells;
  };

  std::string review_table();
  std::string submission_table() const;

  const VerdictOptions& options_;
  const Verdicts& verdicts_;
  std::optional<OutputFile> tags_;
  std::optional<OutputFile> source_tags_;
  std::optional<OutputFile> review_;
  std::optional<OutputFile> submission_;
  std::vector<Row> to_review_;
  std::vector<double> scores_;  // For the submission's ranks
};

}  // namespace qestrel
