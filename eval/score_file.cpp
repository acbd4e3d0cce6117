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

constexpr size_t kWmtColumns = 4;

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

}  // namespace

double number_in(const LineReader& reader, std::string_view field) {
  if (const auto number = parse_number(field)) return *number;
  if (trim(field).empty()) throw InputError("{}: the line is empty where a number belongs", reader.where());
  throw InputError("{}: {} is not a number", reader.where(), excerpt(field));
}

Scores read_scores(const fs::path& path) {
  std::vector<Row> rows;
  bool wmt = false;
  for (ParallelLines file({path}); file.next_filled();) {
    const LineReader& reader = file[0];
    const auto fields = split(trim(reader.text()), "\t");
    if (rows.empty()) wmt = fields.size() == kWmtColumns;
    if (!wmt) {
      rows.push_back({.segment = double(reader.number()), .score = number_in(reader, reader.line())});
    } else if (fields.size() == kWmtColumns) {
      rows.push_back({number_in(reader, fields[1]), number_in(reader, fields[2]),
                      number_in(reader, fields[3]), reader.number()});
    } else {
      throw InputError("{}: {} columns, but the first line has 4", reader.where(), fields.size());
    }
  }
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
