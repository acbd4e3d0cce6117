#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace qestrel {

namespace fs = std::filesystem;

// An open file whose every failure throws, with its name and the cause.
class File {
 public:
  // Throws InputError: what we read, the user named. A named pipe opens at once, even if it has no writer
  // yet.
  static File open(const fs::path& path);
  static File create(const fs::path& path);
  static File append(const fs::path& path);
  static File standard_input();
  static File standard_output();

  size_t read(std::span<char> buffer);       // Fills the buffer, unless the file ends first
  size_t read_some(std::span<char> buffer);  // What there is, once there is any
  bool is_readable(int milliseconds) const;  // Whether read_some() need not wait, within this time
  void write(std::string_view bytes);
  void flush();
  void sync();
  void sync_and_uncache();  // So that the pages which held the file in memory serve again

  // Takes a lock that lasts while the file is open, so it ends with a killed process.
  bool try_lock();
  bool is_locked();  // By another. Asking takes the lock, shared, while the file is open.

  int descriptor() const { return fileno(stream_.get()); }

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  File(fs::path path, std::FILE* stream) : path_(std::move(path)), stream_(stream) {}
  [[noreturn]] void fail(std::string_view action) const;

  fs::path path_;
  std::unique_ptr<std::FILE, Close> stream_;
};

std::string read_file(const fs::path& path);

// Whether `path` can be read only once: "-", a pipe, a socket or a terminal.
bool is_pipe(const fs::path& path);

// `path` with `suffix` after its whole name: ("train.v2", ".src") gives "train.v2.src".
fs::path with_suffix(fs::path path, std::string_view suffix);

}  // namespace qestrel
