#include "support/byte_stream.h"

#include <archive.h>
#include <unistd.h>
#include <zlib.h>

#include <vector>

#include "support/error.h"

namespace qestrel {
namespace {

[[noreturn]] void damaged(const fs::path& path, const char* cause) {
  throw InputError("{} is cut short or corrupt ({})", path.string(), cause != nullptr ? cause : "bad data");
}

class ArchiveStream final : public ByteStream {
 public:
  explicit ArchiveStream(const fs::path& path)
      : path_(path), file_(File::open(path == "-" ? "/dev/stdin" : path)) {
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    archive_entry* entry = nullptr;
    int status = archive_read_open_fd(archive_.get(), file_.descriptor(), 1 << 16);
    if (status == ARCHIVE_OK) status = archive_read_next_header(archive_.get(), &entry);
    if (status < 0) damaged(path_, archive_error_string(archive_.get()));
    empty_ = status == ARCHIVE_EOF;
  }

  size_t read(std::span<char> buffer) override {
    const la_ssize_t got = empty_ ? 0 : archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (got < 0) damaged(path_, archive_error_string(archive_.get()));
    return got;
  }

 private:
  fs::path path_;
  File file_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  bool empty_ = false;
};

// libarchive skips gzip's checksum, so a flipped bit would pass as other text. zlib checks it.
class GzipStream final : public ByteStream {
 public:
  explicit GzipStream(const fs::path& path)
      : path_(path), file_(gzdopen(dup(File::open(path).descriptor()), "rb"), gzclose) {}

  size_t read(std::span<char> buffer) override {
    const int got = gzread(file_.get(), buffer.data(), buffer.size());
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error != Z_OK) damaged(path_, error == Z_BUF_ERROR ? "unexpected end" : zError(error));
    return got;
  }

 private:
  fs::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

std::vector<fs::path> forms_of(const fs::path& path) {
  if (fs::exists(path)) return {path};
  std::vector<fs::path> found;
  for (const char* ending : {".gz", ".xz", ".bz2", ".zst"}) {
    if (fs::exists(with_suffix(path, ending))) found.push_back(with_suffix(path, ending));
  }
  return found;
}

}  // namespace

std::unique_ptr<ByteStream> open_stream(const fs::path& path) {
  if (path.extension() == ".gz") return std::make_unique<GzipStream>(path);
  return std::make_unique<ArchiveStream>(path);
}

fs::path find_perhaps_compressed(const fs::path& path) {
  const auto found = forms_of(path);
  if (found.empty()) throw InputError("{} does not exist, nor with .gz, .xz, .bz2 or .zst", path.string());
  if (found.size() > 1) {
    throw InputError("both {} and {} exist; keep one of them", found[0].string(), found[1].string());
  }
  return found.front();
}

bool exists_perhaps_compressed(const fs::path& path) { return !forms_of(path).empty(); }

}  // namespace qestrel
