#include "eval/score_file.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

struct Row {
  double segment = 0;
  double score = 0;
  double rank = 0;
  int64_t line = 0;
};

// Method, segment, score and rank.
bool is_wmt_row(std::string_view line) {
  return std::ranges::any_of(std::string_view("\t;,"), [&](char separator) {
    const Cells cells = cells_of_line(trim(line), separator);
    return cells.size() == 4 && parse_number(cells[1]) && parse_number(cells[3]);
  });
}

// Segments must count up from 1 (or 0) without a gap, or two files could pair different segments.
void sort_by_segment(std::vector<Row>& rows, const fs::path& path) {
  std::ranges::stable_sort(rows, {}, &Row::segment);
  double expected = rows.front().segment == 0 ? 0 : 1;
  for (const Row& row : rows) {
    if (row.segment < expected) {
      throw InputError("{}, line {}: segment {} is there twice", path.string(), row.line, row.segment);
    }
    if (row.segment > expected) throw InputError("{}: segment {} is missing", path.string(), expected);
    ++expected;
  }
}

std::vector<Row> rows_in_columns(Table& table) {
  enum : uint8_t { kScore, kSegment, kRank };
  std::vector<Row> rows;
  while (table.next()) {
    table.require_whole();
    rows.push_back({table.has(kSegment) ? table[kSegment].number() : double(rows.size()),
                    table[kScore].number(), table.has(kRank) ? table[kRank].number() : 0,
                    table[kScore].line});
  }
  return rows;
}

// Here a blank line is no empty row to skip, since every score after it would belong to another segment.
std::vector<Row> bare_rows(Table& table) {
  std::vector<Row> rows;
  while (table.next()) {
    const Field line = table.whole_row();
    const auto expected = std::ssize(rows) + 1;
    if (line.line != expected) Field{"", line.file, expected}.number();
    rows.push_back({.segment = double(expected), .score = line.number()});
  }
  return rows;
}

}  // namespace

Scores read_scores(const fs::path& path, const Column& column, const ReadOptions& options) {
  Table table(
      options.file(path),
      {column, {"segment", {"segment", "segment-number", "segment-id"}, false}, {"rank", {"rank"}, false}},
      options.columns.of(path));
  if (!table.has_columns() && is_wmt_row(table.first_line())) table.use_columns({2, 1, 3});
  if (!table.has_columns() && trim(table.first_line()).find('\t') != std::string::npos)
    table.require_columns();
  std::vector<Row> rows = table.has_columns() ? rows_in_columns(table) : bare_rows(table);
  if (rows.empty()) throw InputError("{} holds no scores", path.string());
  sort_by_segment(rows, path);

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
