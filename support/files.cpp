#include "support/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "support/error.h"

namespace qestrel {

File File::open(const fs::path& path) {
  if (fs::is_directory(path)) throw InputError("{} is a folder, not a file", path.string());
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  File file(path, descriptor < 0 || fcntl(descriptor, F_SETFL, 0) != 0 ? nullptr : fdopen(descriptor, "rb"));
  if (!file.stream_ && (errno == EIO || errno == ESTALE)) file.fail("read");  // No fault of the user's
  if (!file.stream_) {
    throw InputError("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  }
  return file;
}

File File::create(const fs::path& path) {
  File file(path, std::fopen(path.c_str(), "wbe"));
  if (!file.stream_) file.fail("create");
  return file;
}

File File::append(const fs::path& path) {
  File file(path, std::fopen(path.c_str(), "abe"));
  if (!file.stream_) file.fail("write");
  return file;
}

File File::standard_input() {
  File file("standard input", fdopen(dup(STDIN_FILENO), "r"));
  if (!file.stream_) throw InputError("standard input is closed");
  return file;
}

File File::standard_output() {
  File file("standard output", fdopen(dup(STDOUT_FILENO), "w"));
  if (!file.stream_) file.fail("write");
  return file;
}

size_t File::read(std::span<char> buffer) {
  size_t filled = 0;
  for (size_t got = 1; got > 0 && filled < buffer.size(); filled += got)
    got = read_some(buffer.subspan(filled));
  return filled;
}

size_t File::read_some(std::span<char> buffer) {
  is_readable(-1);  // Or a pipe that has had no writer would seem to have ended
  const ssize_t got = TEMP_FAILURE_RETRY(::read(descriptor(), buffer.data(), buffer.size()));
  if (got < 0) fail("read");
  return got;
}

bool File::is_readable(int milliseconds) const {
  pollfd wanted = {descriptor(), POLLIN};
  return TEMP_FAILURE_RETRY(poll(&wanted, 1, milliseconds)) != 0;
}

void File::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail("write");
}

void File::flush() {
  if (std::fflush(stream_.get()) != 0) fail("write");
}

void File::sync() {
  flush();
  if (fsync(descriptor()) != 0) fail("write");
}

void File::sync_and_uncache() {
  sync();
  posix_fadvise(descriptor(), 0, 0, POSIX_FADV_DONTNEED);
}

// Lustre without its flock mount option has no locks at all. That must not stop a run.
bool File::try_lock() { return flock(descriptor(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

bool File::is_locked() { return flock(descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK; }

void File::fail(std::string_view action) const {
  throw std::system_error(errno, std::generic_category(),
                          fmt::format("cannot {} {}", action, path_.string()));
}

std::string read_file(const fs::path& path) {
  File file = File::open(path);
  std::string content;
  std::array<char, 1 << 16> buffer{};
  while (const size_t got = file.read(buffer)) content.append(buffer.data(), got);
  return content;
}

bool is_pipe(const fs::path& path) { return path == "-" || fs::is_other(path); }

fs::path with_suffix(fs::path path, std::string_view suffix) { return path += suffix; }

}  // namespace qestrel
