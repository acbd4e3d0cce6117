#include "eval/score_file.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

// Method, segment, score and rank.
bool is_wmt_row(std::string_view line) {
  return std::ranges::any_of(std::string_view("\t;,"), [&](char separator) {
    const Cells cells = cells_of_line(trim(line), separator);
    return cells.size() == 4 && parse_number(cells[1]) && parse_number(cells[3]);
  });
}

}  // namespace

ScoreFile::ScoreFile(const std::vector<double>& bare) {
  for (const double score : bare) rows_.push_back({.score = score});
}

ScoreFile::ScoreFile(RowReader rows, const Column& column, const ReadOptions& options)
    : path_(rows.file().path) {
  const std::string first = rows.peek(0) != nullptr ? *rows.peek(0) : "";
  // Columns that are given for all files are not meant for these two forms.
  const bool has_own_form = (is_wmt_row(first) || parse_number(first)) && !options.columns.names(path_);
  Table table(
      std::move(rows),
      {column, {"segment", {"segment", "segment-number", "segment-id"}, false}, {"rank", {"rank"}, false}},
      has_own_form ? PerInput::Values() : options.columns.of(path_));
  if (!table.has_columns() && is_wmt_row(first)) table.use_columns({2, 1, 3});
  if (trim(first).contains('\t')) table.require_columns();
  has_header_ = table.has_header();
  of_quality_ = has_header_ && table.has_columns() && measures_quality(table.name_of(0));
  table.has_columns() ? read_columns(table) : read_bare(table);
  if (rows_.empty()) throw InputError("{} holds no scores", path_.string());
}

void ScoreFile::read_columns(Table& table) {
  enum : uint8_t { kScore, kSegment, kRank };
  numbered_ = table.has(kSegment);
  while (table.next()) {
    table.require_whole();
    // A table's segments may have names.
    if (numbered_ && has_header_ && !parse_number(table[kSegment].bytes)) numbered_ = false;
    rows_.push_back({numbered_ ? table[kSegment].number() : 0, table[kScore].number(),
                     table.has(kRank) ? table[kRank].number() : 0, table[kScore].line});
  }
}

// Here a blank line is no empty row to skip, since every score after it would belong to another segment.
void ScoreFile::read_bare(Table& table) {
  while (table.next()) {
    const Field line = table.whole_row();
    const int64_t expected = std::ssize(rows_) + 1;
    rows_.push_back({.score = (line.line == expected ? line : Field{"", line.file, expected}).number()});
  }
}

// Segments must count up from 1 (or 0) without a gap, or two files could pair different segments.
Scores ScoreFile::by_segment() const {
  if (!numbered_) return scores_of(rows_);
  std::vector<Row> rows = rows_;
  std::ranges::stable_sort(rows, {}, &Row::segment);
  double expected = rows.front().segment == 0 ? 0 : 1;
  for (const Row& row : rows) {
    if (row.segment < expected) {
      throw InputError("{}, line {}: segment {} is there twice", path_.string(), row.line, row.segment);
    }
    if (row.segment > expected) throw InputError("{}: segment {} is missing", path_.string(), expected);
    ++expected;
  }
  return scores_of(rows);
}

Scores ScoreFile::by_row() const { return has_header_ ? scores_of(rows_) : by_segment(); }

Scores ScoreFile::in_row_order(const Scores& by_segment) const {
  if (!has_header_ || !numbered_) return by_segment;
  this->by_segment();  // Refuses numbers that are missing or there twice
  const double first = std::ranges::min(rows_, {}, &Row::segment).segment;
  Scores scores;
  for (const Row& row : rows_) {
    const auto place = size_t(row.segment - first);
    scores.values.push_back(by_segment.values[place]);
    if (!by_segment.ranks.empty()) scores.ranks.push_back(by_segment.ranks[place]);
  }
  return scores;
}

Scores ScoreFile::scores_of(const std::vector<Row>& rows) {
  // WMT's entrants wrote rank 0 when they gave no ranking.
  const bool ranked = std::ranges::all_of(rows, [](const Row& row) { return row.rank > 0; }) &&
                      std::ranges::any_of(rows, [&](const Row& row) { return row.rank != rows[0].rank; });
  Scores scores;
  for (const Row& row : rows) {
    scores.values.push_back(row.score);
    if (ranked) scores.ranks.push_back(row.rank);
  }
  return scores;
}

}  // namespace qestrel
