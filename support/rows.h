#pragma once

#include <deque>
#include <string>
#include <vector>

#include "support/lines.h"

namespace qestrel {

using Cells = std::vector<std::string>;

// How a file of rows is written.
struct Dialect {
  enum class Quotes : uint8_t {
    kText,       // A quote is a character like any other
    kEnclose,    // A cell may stand in quotes, and doubles those within it, as in CSV
    kUndecided,  // Spreadsheets enclose cells in TSV, and programs do not: the rows with quotes will show
  };

  char separator = '\t';
  Quotes quotes = Quotes::kText;
  bool has_header = false;
};

// The cells of a line on its own, for finding a header. Cells that stand in quotes lose them.
Cells cells_of_line(std::string_view line, char separator);

// Cuts a file into rows of cells. Rows whose cells are all blank are skipped.
class RowReader {
 public:
  enum class Fit : uint8_t;
  struct Signs;

  RowReader(TextFile file) : lines_(std::move(file)) {}

  // The line that lies so far ahead, or null if the file ends first or that is megabytes away.
  // Unless it is `needed`, a pipe that has paused counts as ended too: its writer may wait for an answer.
  const std::string* peek(size_t ahead, bool needed = false);
  void skip(size_t lines);

  void set_dialect(Dialect dialect) { dialect_ = dialect; }
  bool next();

  const TextFile& file() const { return lines_.file(); }
  const std::string& row() const { return row_; }
  const Cells& cells() const { return cells_; }
  bool is_too_long() const { return too_long_; }  // Then the one cell is the start of the line
  Field field(std::string_view bytes) const { return {bytes, &lines_.file(), row_line_}; }

 private:
  bool take_line(std::string& line);
  Fit complete(std::string& row, size_t& ahead, Cells& cells, Signs* signs);
  bool cells_are_enclosed();
  void read_enclosed();

  LineReader lines_;
  std::deque<std::string> ahead_;
  size_t ahead_bytes_ = 0;
  int64_t taken_ = 0;
  int64_t row_line_ = 1;
  Dialect dialect_;
  std::string row_;
  Cells cells_;
  bool too_long_ = false;
  bool has_rows_ = false;
};

}  // namespace qestrel
