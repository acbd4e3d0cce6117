#pragma once

#include "eval/metrics.h"
#include "support/columns.h"
#include "support/read_options.h"

namespace qestrel {

// One number a line, WMT's four columns (method, segment, score, rank), or a column of a table with a header.
class ScoreFile {
 public:
  ScoreFile(RowReader rows, const Column& column, const ReadOptions& options);
  explicit ScoreFile(const std::vector<double>& bare);

  bool is_numbered() const { return numbered_; }  // Its rows say which segment they are

  // In the order of the segments' numbers, if it has any.
  Scores by_segment() const;

  // As gold for bare scores. Those of a table follow its rows, however the user has sorted them.
  Scores by_row() const;

  // Numbered scores, as many as it has rows, in the order of by_row().
  Scores in_row_order(const Scores& by_segment) const;

  bool is_of_quality() const { return of_quality_; }  // Its column's name says that higher is better

 private:
  struct Row {
    double segment = 0;
    double score = 0;
    double rank = 0;
    int64_t line = 0;
  };

  static Scores scores_of(const std::vector<Row>& rows);
  void read_columns(Table& table);
  void read_bare(Table& table);

  fs::path path_;
  std::vector<Row> rows_;
  bool has_header_ = false;
  bool numbered_ = false;
  bool of_quality_ = false;
};

}  // namespace qestrel
