#include "support/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/unistr.h>

#include <array>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

void write_nul(const void* /*context*/, UConverterToUnicodeArgs* output, const char* /*bytes*/,
               int32_t /*length*/, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  *status = U_ZERO_ERROR;
  const UChar nul = 0;
  ucnv_cbToUWriteUChars(output, &nul, 1, 0, status);
}

icu::LocalUConverterPointer converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer opened(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(opened.getAlias(), write_nul, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) throw InputError("{} is not the name of an encoding", excerpt(encoding));
  return opened;
}

class Decoder final : public ByteStream {
 public:
  Decoder(Bytes source, const TextFile& file)
      : source_(std::move(source)), file_(file), from_(converter(file.encoding)) {}

  size_t read(std::span<char> buffer) override {
    char* out = buffer.data();
    while (out == buffer.data() && !finished_) {
      if (next_ == end_ && !last_) {
        next_ = input_.data();
        end_ = next_ + source_->read(input_);
        last_ = next_ == end_;
        if (std::exchange(first_, false)) require_fitting_mark({next_, end_});
      }
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, buffer.data() + buffer.size(), &next_, end_,
                     pivot_.data(), &pivot_next_, &pivot_end_, pivot_.data() + pivot_.size(), 0, UBool(last_),
                     &status);
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
      finished_ = last_;
    }
    return out - buffer.data();
  }

  bool has_paused() override { return next_ == end_ && pivot_next_ == pivot_end_ && source_->has_paused(); }

 private:
  // Nearly any bytes are valid UTF-16 or Latin-1, so a wrong name would otherwise pass.
  void require_fitting_mark(std::string_view start) const {
    const UConverterType type = ucnv_getType(from_.getAlias());
    if (start.starts_with("\xEF\xBB\xBF") && type != UCNV_UTF8) {
      throw InputError("{} is marked as UTF-8, not as {}; check --encoding", file_.path.string(),
                       file_.encoding);
    }
    const bool is_wide = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
    if (type == UCNV_UTF16 && !is_wide && !start.empty()) {
      throw InputError(
          "{} lacks UTF-16's byte-order mark; give --encoding as utf-16le or utf-16be, or give this file its "
          "own",
          file_.path.string());
    }
  }

  Bytes source_;
  TextFile file_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_ = converter("UTF-8");
  std::string input_ = std::string(1 << 16, '\0');
  const char* next_ = input_.data();
  const char* end_ = next_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_next_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
  bool first_ = true;
  bool last_ = false;
  bool finished_ = false;
};

}  // namespace

bool is_encoding(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::LocalUConverterPointer(ucnv_open(name.c_str(), &status)).isValid();
}

Bytes decoded(Bytes source, const TextFile& file) {
  return std::make_unique<Decoder>(std::move(source), file);
}

std::string decoded(std::string_view bytes, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString text(bytes.data(), int32_t(bytes.size()), converter(encoding).getAlias(), status);
  std::string utf8;
  return text.toUTF8String(utf8);
}

std::string not_text(const std::string& encoding) {
  if (!encoding.empty()) return fmt::format("not {} text; check --encoding", encoding);
  return "not UTF-8 text; save the file as that, or give its --encoding, such as latin1 or utf-16";
}

}  // namespace qestrel
