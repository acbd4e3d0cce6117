#include "support/byte_stream.h"

#include <future>
#include <utility>

#include "support/archive.h"
#include "support/encoding.h"
#include "support/error.h"

namespace qestrel {
namespace {

// Reads and decompresses the next part on another thread, while the last one is used.
class ReadAhead final : public ByteStream {
 public:
  explicit ReadAhead(Bytes source) : source_(std::move(source)) { refill(std::string(1 << 16, '\0')); }

  size_t read(std::span<char> buffer) override {
    if (unread_.empty() && next_.valid()) {
      std::string used = std::exchange(part_, next_.get());
      unread_ = part_;
      used.resize(std::min<size_t>(2 * part_.size(), 1 << 20));
      if (!part_.empty()) refill(std::move(used));
    }
    const size_t got = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(got);
    return got;
  }

 private:
  void refill(std::string part) {
    next_ = std::async(std::launch::async, [this, part = std::move(part)]() mutable {
      size_t filled = 0;
      for (size_t got = 1; got > 0 && filled < part.size(); filled += got)
        got = source_->read(std::span(part).subspan(filled));
      part.resize(filled);
      return std::move(part);
    });
  }

  Bytes source_;
  std::string part_;
  std::string_view unread_;
  std::future<std::string> next_;
};

}  // namespace

Bytes open_stream(const TextFile& file) {
  Bytes bytes = open_unpacked(file);
  if (!file.encoding.empty()) bytes = decoded(std::move(bytes), file);
  // A small file is not worth a thread, and one that waits on a silent pipe could not be ended.
  if (is_pipe(file.path) || fs::file_size(outer_file(file.path)) < 1 << 16) return bytes;
  return std::make_unique<ReadAhead>(std::move(bytes));
}

std::string read_stream(const TextFile& file, size_t limit) {
  const Bytes stream = open_stream(file);
  std::string content;
  std::string part(1 << 16, '\0');
  while (const size_t got = stream->read(part)) {
    if (content.size() + got > limit)
      throw InputError("{} is larger than the limit of {} MiB", file.path.string(), limit >> 20);
    content.append(part, 0, got);
  }
  return content;
}

}  // namespace qestrel
