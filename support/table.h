#pragma once

#include <string>
#include <vector>

#include "support/rows.h"

namespace qestrel {

// A column that is looked for.
struct Column {
  std::string role;                // For messages
  std::vector<std::string> names;  // The best first, as header_key() spells them; "en-" fits "en-US"
  bool required = true;
};

// "Source Text" gives "source-text".
std::string header_key(std::string_view name);

// Whether the file's name says that it is a table.
bool is_table(const fs::path& path);

// A file of rows whose cells are parted by tabs, commas or semicolons, perhaps under title rows and a header.
class Table {
 public:
  // `chosen` is empty, or has the user's name or number for each required column.
  Table(RowReader rows, std::vector<Column> wanted, const std::vector<std::string>& chosen);

  bool has_header() const { return !header_.empty(); }

  // Whether the columns were found, by the header or by their numbers.
  bool has_columns() const { return !places_.empty(); }
  void require_columns() const;
  bool names_some_column() const;  // In the first line

  // For a table without them: takes these columns, counted from 0, in the dialect that gives enough.
  void use_columns(std::vector<size_t> places);

  bool has(size_t column) const { return places_[column] != kAbsent; }
  std::string name_of(size_t column) const;

  bool next() { return rows_.next(); }
  size_t width() const { return rows_.cells().size(); }

  // Whether the row has the wanted cells, and no more than the header or the other rows of a CSV file.
  bool is_whole() const;
  void require_whole() const;

  const std::string& first_line() const { return first_line_; }
  Field whole_row() const { return rows_.field(rows_.row()); }

  // Empty where the row is too short.
  Field operator[](size_t column) const;

 private:
  static constexpr size_t kAbsent = -1;

  bool find_header(const std::vector<Column>& named);
  void find_places();
  size_t cells_needed() const;

  RowReader rows_;
  std::vector<Column> wanted_;
  std::vector<size_t> numbers_;  // The places that the user gave as numbers
  Cells header_;
  size_t most_cells_ = -1;
  std::vector<size_t> places_;
  std::string first_line_;
};

}  // namespace qestrel
