#include "support/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <exception>
#include <optional>

#include "support/error.h"
#include "support/file_names.h"
#include "support/gzip.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr int64_t kMaxMembers = 100'000;
constexpr size_t kMaxMemberName = 1024;

class FileStream final : public ByteStream {
 public:
  explicit FileStream(const TextFile& file)
      : file_(file.path == "-" ? File::standard_input() : File::open(file.path)), on_pause_(file.on_pause) {}

  size_t read(std::span<char> buffer) override {
    if (on_pause_ && !file_.is_readable(0)) on_pause_();
    return file_.read_some(buffer);
  }

  bool has_paused() override {
    constexpr int kMilliseconds = 200;
    return on_pause_ && !file_.is_readable(kMilliseconds);
  }

 private:
  File file_;
  std::function<void()> on_pause_;
};

// A stream whose first bytes are known before they are read.
class Peeked final : public ByteStream {
 public:
  // It waits for no more than one line.
  explicit Peeked(Bytes source) : source_(std::move(source)) {
    for (size_t got = 1; got > 0 && unread_.size() < start_.size() && !unread_.ends_with('\n');) {
      got = source_->read(std::span(start_).subspan(unread_.size()));
      unread_ = {start_.data(), unread_.size() + got};
    }
  }

  bool starts_with(std::string_view bytes) const { return unread_.starts_with(bytes); }

  size_t read(std::span<char> buffer) override {
    if (unread_.empty()) return source_->read(buffer);
    const size_t got = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(got);
    return got;
  }

  bool has_paused() override { return unread_.empty() && source_->has_paused(); }

 private:
  Bytes source_;
  std::array<char, 4> start_{};
  std::string_view unread_;
};

// libarchive, reading from another stream. As a stream, it gives the bytes of the entry that it stands at.
class Unpacker final : public ByteStream {
 public:
  Unpacker(Bytes source, fs::path name, std::initializer_list<int (*)(archive*)> formats)
      : source_(std::move(source)), name_(std::move(name)) {
    for (const auto support : formats) support(archive_.get());
    check(archive_read_open(archive_.get(), this, nullptr, feed, nullptr));
  }

  // Moves to the next entry and returns its name, which is empty unless it is a file.
  std::optional<std::string> next_entry() {
    archive_entry* entry = nullptr;
    int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_WARN) status = ARCHIVE_OK;  // A name that this locale cannot spell
    check(status);
    if (status == ARCHIVE_EOF) {
      finish();
      return std::nullopt;
    }
    if (++entries_ > kMaxMembers)
      throw InputError("{} has more than {} members", name_.string(), with_commas(kMaxMembers));
    const char* name = archive_entry_pathname(entry);
    const bool is_file =
        archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
    if (!is_file || name == nullptr || std::string_view(name).size() > kMaxMemberName) return "";
    return fs::path(name).lexically_normal().relative_path();
  }

  size_t read(std::span<char> buffer) override {
    if (finished_) return 0;
    const la_ssize_t got = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    check(got);
    if (got == 0) finish();
    return got;
  }

 private:
  // An exception must not pass through libarchive.
  static la_ssize_t feed(archive* /*reader*/, void* self, const void** bytes) {
    auto& unpacker = *static_cast<Unpacker*>(self);
    *bytes = unpacker.input_.data();
    try {
      const auto got = la_ssize_t(unpacker.source_->read(unpacker.input_));
      unpacker.fed_ += got;
      return got;
    } catch (...) {
      unpacker.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  void check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status < 0) refuse_as_corrupt(name_, archive_error_string(archive_.get()));
  }

  // The compression's checksum stands at the very end.
  void finish() {
    while (const size_t got = source_->read(input_)) fed_ += int64_t(got);
    // libarchive takes a damaged header between two compressed streams for the end of the file.
    if (archive_filter_count(archive_.get()) > 1 && archive_filter_bytes(archive_.get(), -1) < fed_)
      refuse_as_corrupt(name_, "other bytes follow the compressed ones");
    finished_ = true;
  }

  Bytes source_;
  fs::path name_;
  std::string input_ = std::string(1 << 17, '\0');
  std::exception_ptr failure_;
  int64_t fed_ = 0;
  int64_t entries_ = 0;
  bool finished_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

// Plain text does not go through libarchive, which would wait on a pipe until it could fill a buffer.
Bytes decompressed(Bytes source, const fs::path& name) {
  auto bytes = std::make_unique<Peeked>(std::move(source));
  if (bytes->starts_with("\x1F\x8B")) bytes = std::make_unique<Peeked>(gunzipped(std::move(bytes), name));
  constexpr std::array kStarts = {"\xFD\x37zX", "BZh", "\x28\xB5\x2F\xFD",
                                  "P*M\x18"};  // xz, bzip2, zstd, pzstd
  if (std::ranges::none_of(kStarts, [&](const char* start) { return bytes->starts_with(start); }))
    return bytes;
  const auto formats = {archive_read_support_filter_xz, archive_read_support_filter_bzip2,
                        archive_read_support_filter_zstd, archive_read_support_format_raw,
                        archive_read_support_format_empty};
  auto stream = std::make_unique<Unpacker>(std::move(bytes), name, formats);
  stream->next_entry();
  return stream;
}

std::unique_ptr<Unpacker> open_archive(const fs::path& path) {
  const auto formats = {archive_read_support_format_tar, archive_read_support_format_zip_streamable};
  return std::make_unique<Unpacker>(decompressed(std::make_unique<FileStream>(path), path), path, formats);
}

// Opens its source at the first read. So the members for two sides are searched for at the same time, and
// a program can open both of two pipes before it writes to either.
class Deferred final : public ByteStream {
 public:
  explicit Deferred(std::function<Bytes()> open) : open_(std::move(open)) {}

  size_t read(std::span<char> buffer) override {
    if (!stream_) stream_ = open_();
    return stream_->read(buffer);
  }

  bool has_paused() override { return stream_ && stream_->has_paused(); }

 private:
  std::function<Bytes()> open_;
  Bytes stream_;
};

Bytes open_member(const fs::path& path) {
  const fs::path outer = outer_file(path);
  const fs::path wanted = path.lexically_relative(outer).lexically_normal();
  auto archive = open_archive(outer);
  while (const auto name = archive->next_entry()) {
    if (*name == wanted) return decompressed(std::move(archive), path);
  }
  throw InputError("{} has no member {}", outer.string(), wanted.string());
}

}  // namespace

Bytes open_unpacked(const TextFile& file) {
  const fs::path& path = file.path;
  if (outer_file(path) != path) return std::make_unique<Deferred>([path] { return open_member(path); });
  if (is_archive(path))
    throw InputError("{0} is an archive; name a file in it, as {0}/MEMBER", path.string());
  if (uncompressed_name(path) != path && fs::is_regular_file(path) && fs::is_empty(path))
    refuse_as_corrupt(path, "it has no bytes");
  const auto bytes = std::make_shared<Bytes>(std::make_unique<FileStream>(file));
  return std::make_unique<Deferred>([bytes, path] { return decompressed(std::move(*bytes), path); });
}

fs::path outer_file(const fs::path& path) {
  for (fs::path outer = path.parent_path(); outer.has_relative_path(); outer = outer.parent_path()) {
    if (is_archive(outer)) return outer;
  }
  return path;
}

bool is_archive(const fs::path& path) {
  return has_ending(path, {".tgz", ".tar", ".txz", ".tbz2", ".zip"}) && fs::is_regular_file(path);
}

std::set<fs::path> members_of(const fs::path& archive) {
  std::set<fs::path> members;
  for (const auto entries = open_archive(archive); const auto name = entries->next_entry();) {
    // macOS puts a ._ file of attributes beside each file.
    if (name->empty() || fs::path(*name).filename().string().starts_with("._")) continue;
    if (!members.insert(archive / *name).second)
      throw InputError("{} has two members named {}", archive.string(), excerpt(*name));
  }
  return members;
}

}  // namespace qestrel
