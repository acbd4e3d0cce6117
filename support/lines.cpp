#include "support/lines.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {

LineReader::LineReader(const fs::path& path) : path_(path), stream_(open_stream(path)), buffer_(1 << 16) {}

bool LineReader::next() {
  line_.clear();
  for (bool ended = false; !ended;) {
    if (unread_.empty()) unread_ = {buffer_.data(), stream_->read(buffer_)};
    if (unread_.empty() && line_.empty()) return false;
    const size_t end = std::min(unread_.find('\n'), unread_.size());
    ended = unread_.empty() || end < unread_.size();
    line_.append(unread_.substr(0, std::min(end, kMaxLineBytes + 1 - line_.size())));
    unread_.remove_prefix(std::min(end + 1, unread_.size()));
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (++number_ == 1 && line_.starts_with(kByteOrderMark) && line_.size() <= kMaxLineBytes) {
    line_.erase(0, kByteOrderMark.size());
  }
  return true;
}

const std::string& LineReader::text() const {
  if (line_.size() > kMaxLineBytes) {
    throw InputError("{}: the line is longer than {} bytes", where(), with_commas(kMaxLineBytes));
  }
  if (!is_text(line_)) throw InputError("{}: not UTF-8 text; convert the file with iconv", where());
  return line_;
}

std::string LineReader::where() const { return fmt::format("{}, line {}", path_.string(), number_); }

ParallelLines::ParallelLines(const std::vector<fs::path>& paths) {
  if (std::ranges::count(paths, fs::path("-")) > 1) throw InputError("only one file can be standard input");
  for (const auto& path : paths) readers_.emplace_back(path);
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
      if (!trim(reader.text()).empty()) lines = reader.number();
    }
    if (lines > 0) {
      throw InputError("{} has {} lines but {} has {}", ended->path().string(), with_commas(ended->number()),
                       reader.path().string(), with_commas(lines));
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

void require_parallel(const std::vector<fs::path>& paths) {
  if (std::ranges::any_of(paths, is_pipe)) return;
  for (ParallelLines lines(paths); lines.next();) {
  }
}

}  // namespace qestrel
