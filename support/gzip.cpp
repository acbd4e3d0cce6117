#include "support/gzip.h"

#include <zlib-ng.h>

#include <algorithm>
#include <new>

#include "support/error.h"

namespace qestrel {
namespace {

class Gunzip final : public ByteStream {
 public:
  Gunzip(Bytes source, fs::path name) : source_(std::move(source)), name_(std::move(name)) {
    constexpr int kGzipOnly = 16;
    if (zng_inflateInit2(&state_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() override { zng_inflateEnd(&state_); }

  size_t read(std::span<char> buffer) override {
    state_.next_out = reinterpret_cast<uint8_t*>(buffer.data());
    state_.avail_out = uint32_t(buffer.size());
    while (state_.avail_out == buffer.size()) {
      if (unread_.empty()) unread_ = {input_.data(), source_->read(input_)};
      if (unread_.empty() && !in_member_) break;
      // tar pads what it writes to a pipe with zeros.
      if (!in_member_) unread_.remove_prefix(std::min(unread_.find_first_not_of('\0'), unread_.size()));
      if (unread_.empty() && !in_member_) continue;
      state_.next_in = reinterpret_cast<const uint8_t*>(unread_.data());
      state_.avail_in = uint32_t(unread_.size());
      const int status = zng_inflate(&state_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR) refuse_as_corrupt(name_, "unexpected end");
      if (status != Z_OK && status != Z_STREAM_END) refuse_as_corrupt(name_, state_.msg);
      unread_.remove_prefix(unread_.size() - state_.avail_in);
      in_member_ = status == Z_OK;
      if (!in_member_) zng_inflateReset(&state_);
    }
    return buffer.size() - state_.avail_out;
  }

 private:
  Bytes source_;
  fs::path name_;
  std::string input_ = std::string(1 << 16, '\0');
  std::string_view unread_;
  zng_stream state_{};
  bool in_member_ = false;
};

}  // namespace

Bytes gunzipped(Bytes source, const fs::path& name) {
  return std::make_unique<Gunzip>(std::move(source), name);
}

void refuse_as_corrupt(const fs::path& name, const char* cause) {
  throw InputError("{} is cut short or corrupt ({})", name.string(), cause != nullptr ? cause : "bad data");
}

}  // namespace qestrel
