#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/byte_stream.h"

namespace qestrel {

// Of a longer line only this much and one more byte is kept, so memory stays bounded.
constexpr size_t kMaxLineBytes = 1 << 20;

// A line or a table's cell, and where it stands. It is valid until its reader moves on.
struct Field {
  std::string_view bytes;
  const TextFile* file;
  int64_t line;

  std::string where() const;  // "train.mt, line 12"

  // Each throws an InputError that names the line if the bytes are too long or something else.
  void require_text() const;
  std::string text() const;  // As with_plain_spaces() gives it
  double number() const;
};

// Reads a file line by line. Only LF ends a line; a byte-order mark is dropped.
class LineReader {
 public:
  explicit LineReader(TextFile file);

  bool next();
  bool has_paused() const { return unread_.empty() && stream_->has_paused(); }
  const std::string& line() const { return line_; }
  Field field() const { return {line_, &file_, number_}; }

  // The line, or an InputError if it is too long or not UTF-8.
  const std::string& text() const;

  int64_t number() const { return number_; }
  const TextFile& file() const { return file_; }
  std::string where() const { return field().where(); }

 private:
  bool has_more();
  void inspect_first_line(bool ends_in_lf);

  TextFile file_;
  Bytes stream_;
  std::vector<char> buffer_;
  std::string_view unread_;
  std::string line_;
  int64_t number_ = 0;
};

// Reads files whose lines belong together, and refuses them if one is longer by more than blank lines.
class ParallelLines {
 public:
  explicit ParallelLines(const std::vector<TextFile>& files);

  bool next();

  // For files that hold a value in every row: like next(), but blank rows at the very end are not rows.
  bool next_filled();

  const LineReader& operator[](size_t file) const { return readers_[file]; }

 private:
  bool blank() const;

  std::vector<LineReader> readers_;
};

// Reads the files to their ends, only to refuse them as ParallelLines does. Pipes are left unread.
void require_parallel(const std::vector<TextFile>& files);

}  // namespace qestrel
