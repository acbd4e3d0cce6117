// A compiled gettext catalogue: a header, two tables of (length, offset) for originals and translations, and
// the strings.

#include <cstring>

#include "shard/formats/catalogue.h"
#include "support/error.h"

namespace qestrel {
namespace {

constexpr size_t kMaxBytes = 256 << 20;

class MoFile {
 public:
  explicit MoFile(const fs::path& path) : path_(path), bytes_(read_stream(path, kMaxBytes)) {
    constexpr uint32_t kMagic = 0x950412de;
    swapped_ = word(0) != kMagic;
    if (word(0) != kMagic) throw InputError("{} is not a gettext catalogue", path_.string());
  }

  size_t size() const { return word(8); }

  std::string_view original(size_t message) {
    const std::string_view text = singular(word(12), message);
    return text.substr(text.find('\4') + 1);  // A context may stand before the \4
  }

  std::string_view translation(size_t message) { return singular(word(16), message); }

 private:
  [[noreturn]] void refuse() const { throw InputError("{} is cut short or corrupt", path_.string()); }

  std::string_view bytes(size_t offset, size_t length) const {
    if (offset + length > bytes_.size()) refuse();
    return std::string_view(bytes_).substr(offset, length);
  }

  uint32_t word(size_t offset) const {
    uint32_t value = 0;
    std::memcpy(&value, bytes(offset, sizeof value).data(), sizeof value);
    return swapped_ ? __builtin_bswap32(value) : value;
  }

  // Plural forms follow after a NUL.
  std::string_view singular(size_t table, size_t message) {
    const std::string_view forms = bytes(word(table + 8 * message + 4), word(table + 8 * message));
    // Strings do not overlap. If they could, a small file would hold any amount of text.
    taken_ += forms.size();
    if (taken_ > bytes_.size()) refuse();
    return forms.substr(0, forms.find('\0'));
  }

  fs::path path_;
  std::string bytes_;
  size_t taken_ = 0;
  bool swapped_ = false;
};

}  // namespace

void read_mo(const CorpusFiles& corpus, const PairVisitor& visit) {
  MoFile file(corpus.files[0].path);
  Catalogue catalogue(corpus, corpus.files[0].encoding, visit);
  for (size_t message = 0; message < file.size(); ++message)
    catalogue.add({file.original(message), file.translation(message), int64_t(message)});
}

}  // namespace qestrel
