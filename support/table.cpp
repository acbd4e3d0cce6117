#include "support/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <optional>

#include "support/error.h"
#include "support/file_names.h"
#include "support/text.h"

namespace qestrel {
namespace {

using Quotes = Dialect::Quotes;

constexpr std::string_view kSeparators = "\t;,";
constexpr size_t kMaxTitleLines = 30;

// Where there is a tab, commas are text.
std::string_view separators_of(std::string_view line) { return line.contains('\t') ? "\t" : kSeparators; }

// Counted from 0.
std::optional<size_t> column_number(const std::string& word) {
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  if (number == 0) throw InputError("--columns counts from 1");
  return number - 1;
}

// The places of the cells that have the first of the names that any cell has.
std::vector<size_t> places_named(const Cells& keys, const std::vector<std::string>& names) {
  std::vector<size_t> places;
  for (auto name = names.begin(); name != names.end() && places.empty(); ++name) {
    for (size_t place = 0; place < keys.size(); ++place) {
      const bool with_region = name->ends_with('-') && keys[place].size() <= name->size() + 16;
      if (with_region ? keys[place].starts_with(*name) : keys[place] == *name) places.push_back(place);
    }
  }
  return places;
}

Cells keys_of(Cells cells) {
  for (std::string& cell : cells) cell = header_key(cell);
  return cells;
}

bool names_all(const Cells& cells, const std::vector<Column>& columns) {
  const Cells keys = keys_of(cells);
  return std::ranges::all_of(columns, [&](const Column& column) {
    return !column.required || !places_named(keys, column.names).empty();
  });
}

}  // namespace

std::string header_key(std::string_view name) {
  std::string key = lower_ascii(name);
  std::ranges::replace_if(
      key, [](char byte) { return uint8_t(byte) < 0x80 && std::isalnum(byte) == 0; }, ' ');
  return fmt::to_string(fmt::join(split(key), "-"));
}

bool is_table(const fs::path& path) { return has_ending(path, {".tsv", ".csv", ".tab"}); }

Table::Table(RowReader rows, std::vector<Column> wanted, const std::vector<std::string>& chosen)
    : rows_(std::move(rows)), wanted_(std::move(wanted)), numbers_(wanted_.size(), kAbsent) {
  if (rows_.peek(0, /*needed=*/true) != nullptr) first_line_ = *rows_.peek(0);
  // A header shows by the names that the user gave, or if those are all numbers, by the usual names.
  std::vector<Column> named;
  for (size_t i = 0; i < std::min(chosen.size(), wanted_.size()); ++i) {
    numbers_[i] = column_number(chosen[i]).value_or(kAbsent);
    if (numbers_[i] != kAbsent) continue;
    wanted_[i].names = {header_key(chosen[i])};
    named.push_back(wanted_[i]);
  }
  if (find_header(named.empty() ? wanted_ : named) || chosen.empty()) return;
  if (!named.empty()) require_columns();
  use_columns(numbers_);
}

bool Table::find_header(const std::vector<Column>& named) {
  const bool needed = std::ranges::count(numbers_, kAbsent) == std::ssize(numbers_);
  for (size_t ahead = 0; ahead <= kMaxTitleLines && rows_.peek(ahead, needed) != nullptr; ++ahead) {
    const std::string& line = *rows_.peek(ahead);
    for (const char separator : separators_of(line)) {
      if (!names_all(cells_of_line(line, separator), named)) continue;
      // Some corpora have the languages' codes in every row.
      const std::string* below = rows_.peek(ahead + 1);
      if (below != nullptr && names_all(cells_of_line(*below, separator), named)) return false;
      const bool csv = separator != '\t' || line.contains('"');
      rows_.set_dialect({separator, csv ? Quotes::kEnclose : Quotes::kUndecided, /*has_header=*/true});
      header_ = cells_of_line(line, separator);
      most_cells_ = header_.size();
      rows_.skip(ahead + 1);
      find_places();
      return true;
    }
  }
  return false;
}

void Table::find_places() {
  const Cells keys = keys_of(header_);
  places_ = numbers_;
  for (size_t i = 0; i < wanted_.size(); ++i) {
    const std::vector<size_t> found = places_named(keys, wanted_[i].names);
    if (places_[i] != kAbsent || found.empty()) continue;
    if (found.size() > 1) {
      throw InputError("{}: the {} could be column {}; choose by number, with --columns",
                       rows_.file().path.string(), wanted_[i].role,
                       fmt::format("{} or {}", found[0] + 1, found[1] + 1));
    }
    places_[i] = found.front();
  }
}

bool Table::names_some_column() const {
  for (const char separator : separators_of(first_line_)) {
    const Cells keys = keys_of(cells_of_line(first_line_, separator));
    const auto is_named = [&](const Column& column) { return !places_named(keys, column.names).empty(); };
    if (keys.size() > 1 && std::ranges::any_of(wanted_, is_named)) return true;
  }
  return false;
}

void Table::require_columns() const {
  if (has_columns()) return;
  rows_.field(first_line_).require_text();
  std::vector<std::string> missing;
  for (const Column& column : wanted_) {
    if (column.required) missing.push_back(fmt::format("the {} ({})", column.role, column.names.front()));
  }
  throw InputError("{} has no header that names {}; it begins {}. Give the names or numbers with --columns",
                   rows_.file().path.string(), fmt::join(missing, " and "), excerpt(first_line_));
}

// Text holds commas and semicolons too, so the right separator is the one that most rows agree on.
void Table::use_columns(std::vector<size_t> places) {
  constexpr size_t kSampleLines = 100;
  places_ = std::move(places);
  places_.resize(wanted_.size(), kAbsent);
  const bool csv = has_ending(rows_.file().path, {".csv"});
  char best = '\t';
  size_t most_rows = 0;
  for (const char separator : kSeparators) {
    std::map<size_t, size_t> rows_of_width;
    for (size_t ahead = 0; ahead < kSampleLines && rows_.peek(ahead) != nullptr; ++ahead) {
      const size_t width = cells_of_line(*rows_.peek(ahead), separator).size();
      if (width < cells_needed() || ++rows_of_width[width] <= most_rows) continue;
      most_rows = rows_of_width[width];
      best = separator;
      // A comma that lacks its quotes shifts the cells after it.
      if (separator != '\t') most_cells_ = width;
    }
    if (!csv) break;
  }
  rows_.set_dialect({best, best == '\t' ? Quotes::kUndecided : Quotes::kEnclose});
}

size_t Table::cells_needed() const {
  size_t needed = 0;
  for (size_t i = 0; i < places_.size(); ++i) {
    if (wanted_[i].required) needed = std::max(needed, places_[i] + 1);
  }
  return needed;
}

std::string Table::name_of(size_t column) const {
  const size_t place = places_[column];
  return place < header_.size() ? header_key(header_[place]) : std::to_string(place + 1);
}

bool Table::is_whole() const {
  if (rows_.is_too_long()) return true;
  const Cells& cells = rows_.cells();
  const auto beyond = cells.begin() + int64_t(std::min(most_cells_, width()));
  return width() >= cells_needed() &&
         std::ranges::all_of(beyond, cells.end(), &std::string_view::empty, trim);
}

void Table::require_whole() const {
  if (is_whole()) return;
  const bool is_short = width() < cells_needed();
  throw InputError("{}: the row has {} cells, and {} {}", rows_.field("").where(), width(),
                   is_short ? "needs" : "the table only", is_short ? cells_needed() : most_cells_);
}

Field Table::operator[](size_t column) const {
  const size_t place = rows_.is_too_long() ? 0 : places_[column];
  return rows_.field(place < width() ? rows_.cells()[place] : std::string_view());
}

}  // namespace qestrel
