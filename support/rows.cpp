#include "support/rows.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {

enum class RowReader::Fit : uint8_t {
  kWhole,
  kOpen,    // The last cell goes on in the next line
  kBroken,  // Text follows a closing quote
};

// What rows show of whether their quotes enclose cells.
struct RowReader::Signs {
  bool bare_text = false;
  bool bare_quote = false;  // No spreadsheet writes one
  bool needless = false;    // Quotes around a cell that needs none
  bool doubled = false;

  void add(const std::string& cell, bool enclosed) {
    const bool has_quote = cell.contains('"');
    bare_text |= !enclosed && !trim(cell).empty() && !parse_number(cell);
    bare_quote |= !enclosed && has_quote;
    needless |= enclosed && cell.find_first_of("\",;\t\n") == std::string::npos;
    doubled |= enclosed && has_quote;
  }
};

namespace {

using Fit = RowReader::Fit;
using Signs = RowReader::Signs;

constexpr size_t kMaxRowLines = 200;

void split_plain(std::string_view row, char separator, Cells& cells) {
  size_t count = 0;
  for (size_t start = 0; start <= row.size(); ++count) {
    const size_t end = std::min(row.find(separator, start), row.size());
    if (count == cells.size()) cells.emplace_back();
    cells[count] = row.substr(start, end - start);
    start = end + 1;
  }
  cells.resize(count);
}

Fit split_enclosed(std::string_view row, char separator, Cells& cells, Signs* signs = nullptr) {
  cells.clear();
  for (bool more = true; more;) {
    std::string& cell = cells.emplace_back();
    // Spaces around the quotes are no part of the cell.
    const size_t start = row.find_first_not_of(' ');
    const bool enclosed = start != std::string_view::npos && row[start] == '"';
    if (enclosed) row.remove_prefix(start);
    while (enclosed && row.starts_with('"')) {
      const size_t close = row.find('"', 1);
      if (close == std::string_view::npos) return Fit::kOpen;
      const bool doubled = row.substr(close + 1).starts_with('"');
      cell += row.substr(1, doubled ? close : close - 1);
      row.remove_prefix(close + 1);
    }
    const size_t end = std::min(row.find(separator), row.size());
    if (enclosed && !trim(row.substr(0, end)).empty()) return Fit::kBroken;
    if (!enclosed) cell = row.substr(0, end);
    if (signs != nullptr) signs->add(cell, enclosed);
    more = end < row.size();
    row.remove_prefix(end + size_t(more));
  }
  return Fit::kWhole;
}

}  // namespace

Cells cells_of_line(std::string_view line, char separator) {
  Cells cells;
  if (split_enclosed(line, separator, cells) != Fit::kWhole) split_plain(line, separator, cells);
  return cells;
}

const std::string* RowReader::peek(size_t ahead, bool needed) {
  constexpr size_t kFarthest = 4 << 20;
  while (ahead >= ahead_.size() && ahead_bytes_ < kFarthest && (needed || !lines_.has_paused()) &&
         lines_.next())
    ahead_bytes_ += ahead_.emplace_back(lines_.line()).size() + sizeof(std::string);
  return ahead < ahead_.size() ? &ahead_[ahead] : nullptr;
}

bool RowReader::take_line(std::string& line) {
  if (ahead_.empty()) {
    if (!lines_.next()) return false;
    line = lines_.line();
  } else {
    line = std::move(ahead_.front());
    ahead_.pop_front();
    ahead_bytes_ -= line.size() + sizeof(std::string);
  }
  ++taken_;
  return true;
}

void RowReader::skip(size_t lines) {
  for (size_t i = 0; i < lines; ++i) take_line(row_);
}

// Adds the lines from `ahead` on to `row` while its last cell is open, and moves `ahead` past them.
RowReader::Fit RowReader::complete(std::string& row, size_t& ahead, Cells& cells, Signs* signs) {
  Fit fit = split_enclosed(row, dialect_.separator, cells, signs);
  for (size_t lines = 1; fit == Fit::kOpen && lines < kMaxRowLines && row.size() <= kMaxLineBytes; ++lines) {
    // In TSV a quote may be text, and with a tab after it, it is.
    const bool goes_on =
        dialect_.quotes == Dialect::Quotes::kEnclose && row.find('\t', row.rfind('"')) == std::string::npos;
    if (peek(ahead, /*needed=*/dialect_.separator != '\t' || goes_on) == nullptr) break;
    row += '\n' + *peek(ahead++);
    fit = split_enclosed(row, dialect_.separator, cells, signs);
  }
  // Nobody types a tab into a cell. One with a line end too is two rows, of which one opens a quote.
  const auto spans_rows = [](const std::string& cell) { return cell.contains('\n') && cell.contains('\t'); };
  return dialect_.separator == '\t' && std::ranges::any_of(cells, spans_rows) ? Fit::kBroken : fit;
}

// True if this row and those that follow are just as a spreadsheet writes them.
bool RowReader::cells_are_enclosed() {
  constexpr size_t kSampleLines = 2000;
  std::string row = row_;
  Cells cells;
  Signs signs = {.bare_text = has_rows_ || dialect_.has_header};
  for (size_t ahead = 0;; row = *peek(ahead++)) {
    if (complete(row, ahead, cells, &signs) != Fit::kWhole || signs.bare_quote) return false;
    if (ahead >= kSampleLines || peek(ahead) == nullptr) break;
  }
  // A spreadsheet encloses all text, or only what needs it. Speech in quotes can look like the second.
  return !signs.bare_text || (!signs.needless && (signs.doubled || dialect_.has_header));
}

void RowReader::read_enclosed() {
  std::string row = row_;
  size_t ahead = 0;
  const Fit fit = complete(row, ahead, cells_, nullptr);
  if (fit == Fit::kWhole) {
    skip(ahead);
    row_ = std::move(row);
  } else if (dialect_.separator == '\t') {
    split_plain(row_, '\t', cells_);
  } else if (fit == Fit::kOpen) {
    throw InputError("{}: a quote opens a cell and does not close within {} lines or 1 MiB",
                     field("").where(), kMaxRowLines);
  } else {
    throw InputError("{}: text follows the quote that closes a cell; a quote within a cell must be doubled",
                     field("").where());
  }
}

bool RowReader::next() {
  using Quotes = Dialect::Quotes;
  while (take_line(row_)) {
    row_line_ = taken_;
    too_long_ = row_.size() > kMaxLineBytes;
    if (too_long_) {
      cells_ = {row_};
      return true;
    }
    if (dialect_.quotes == Quotes::kUndecided && row_.contains('"'))
      dialect_.quotes = cells_are_enclosed() ? Quotes::kEnclose : Quotes::kText;
    if (dialect_.quotes == Quotes::kEnclose) {
      read_enclosed();
    } else {
      split_plain(row_, dialect_.separator, cells_);
    }
    if (std::ranges::all_of(cells_, &std::string_view::empty, trim)) continue;
    has_rows_ = true;
    return true;
  }
  return false;
}

}  // namespace qestrel
