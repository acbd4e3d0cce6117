#include "support/lines.h"

#include <algorithm>

#include "support/encoding.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {

std::string Field::where() const { return fmt::format("{}, line {}", file->path.string(), line); }

void Field::require_text() const {
  if (bytes.size() > kMaxLineBytes) {
    throw InputError("{}: the line is longer than {} bytes", where(), with_commas(kMaxLineBytes));
  }
  if (!is_text(bytes)) throw InputError("{}: {}", where(), not_text(file->encoding));
}

std::string Field::text() const {
  require_text();
  return with_plain_spaces(bytes);
}

double Field::number() const {
  if (const auto number = parse_number(bytes)) return *number;
  require_text();
  if (trim(bytes).empty()) throw InputError("{}: the line is empty where a number belongs", where());
  throw InputError("{}: {} is not a number", where(), excerpt(bytes));
}

LineReader::LineReader(TextFile file)
    : file_(std::move(file)), stream_(open_stream(file_)), buffer_(1 << 16) {}

bool LineReader::has_more() {
  if (unread_.empty()) unread_ = {buffer_.data(), stream_->read(buffer_)};
  return !unread_.empty();
}

bool LineReader::next() {
  constexpr size_t kEndless = 1 << 30;
  line_.clear();
  if (!has_more()) return false;
  ++number_;
  bool ended = false;
  for (size_t length = 0; !ended && has_more();) {
    const size_t end = std::min(unread_.find('\n'), unread_.size());
    ended = end < unread_.size();
    line_.append(unread_.substr(0, std::min(end, kMaxLineBytes + 1 - line_.size())));
    unread_.remove_prefix(end + size_t(ended));
    length += end;
    if (length > kEndless) throw InputError("{}: no line end within 1 GiB", where());
  }
  if (number_ == 1) inspect_first_line(ended);
  return true;
}

void LineReader::inspect_first_line(bool ends_in_lf) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (line_.starts_with(kByteOrderMark) && line_.size() <= kMaxLineBytes)
    line_.erase(0, kByteOrderMark.size());
  if (line_.starts_with("\xFF\xFE") || line_.starts_with("\xFE\xFF"))
    throw InputError("{}: {}", where(), not_text(file_.encoding));
  // Read as one line, two such files would agree in length and give one score.
  if (std::ranges::count(trim(line_), '\r') > (ends_in_lf ? 1 : 0) && !has_more())
    throw InputError("{} ends its lines with CR alone; save it with LF or CRLF", file_.path.string());
}

const std::string& LineReader::text() const {
  field().require_text();
  return line_;
}

ParallelLines::ParallelLines(const std::vector<TextFile>& files) {
  if (std::ranges::count(files, fs::path("-"), &TextFile::path) > 1)
    throw InputError("only one file can be standard input");
  for (const TextFile& file : files) readers_.emplace_back(file);
}

bool ParallelLines::next() {
  const LineReader* ended = nullptr;
  for (auto& reader : readers_) {
    if (!reader.next()) ended = &reader;
  }
  if (ended == nullptr) return true;
  for (auto& reader : readers_) {
    int64_t lines = 0;  // Up to the last that is not blank
    for (bool more = reader.number() > ended->number(); more; more = reader.next()) {
      if (reader.line().starts_with('\0'))
        reader.field().require_text();  // UTF-16 has a NUL after its last LF
      if (!trim(reader.line()).empty()) lines = reader.number();
    }
    if (lines > 0) {
      throw InputError("{} has {} lines but {} has {}", ended->file().path.string(),
                       with_commas(ended->number()), reader.file().path.string(), with_commas(lines));
    }
  }
  return false;
}

bool ParallelLines::next_filled() {
  if (!next()) return false;
  if (!blank()) return true;
  const std::string where = readers_.back().where();
  while (next()) {
    if (!blank()) throw InputError("{}: the line is empty", where);
  }
  return false;
}

bool ParallelLines::blank() const {
  return std::ranges::all_of(readers_, [](const LineReader& reader) { return trim(reader.line()).empty(); });
}

void require_parallel(const std::vector<TextFile>& files) {
  if (std::ranges::any_of(files, is_pipe, &TextFile::path)) return;
  for (ParallelLines lines(files); lines.next();) {
  }
}

}  // namespace qestrel
