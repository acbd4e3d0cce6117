#include "shard/gettext_catalogue.h"

#include <cstring>

#include "support/error.h"

namespace qestrel {
namespace {

// The file is a header, two tables of (length, offset) for originals and translations, and the strings.
class Catalogue {
 public:
  explicit Catalogue(const fs::path& path) : path_(path), bytes_(read_file(path)) {
    constexpr uint32_t kMagic = 0x950412de;
    swapped_ = word(0) != kMagic;
    if (word(0) != kMagic) throw InputError("{} is not a gettext catalogue", path_.string());
  }

  size_t size() const { return word(8); }

  std::string_view original(size_t message) const {
    const std::string_view text = singular(word(12), message);
    return text.substr(text.find('\4') + 1);  // A context may stand before the \4
  }

  std::string_view translation(size_t message) const { return singular(word(16), message); }

 private:
  std::string_view bytes(size_t offset, size_t length) const {
    if (offset + length > bytes_.size()) throw InputError("{} is cut short or corrupt", path_.string());
    return std::string_view(bytes_).substr(offset, length);
  }

  uint32_t word(size_t offset) const {
    uint32_t value = 0;
    std::memcpy(&value, bytes(offset, sizeof value).data(), sizeof value);
    return swapped_ ? __builtin_bswap32(value) : value;
  }

  // Plural forms follow after a NUL.
  std::string_view singular(size_t table, size_t message) const {
    const std::string_view forms = bytes(word(table + 8 * message + 4), word(table + 8 * message));
    return forms.substr(0, forms.find('\0'));
  }

  fs::path path_;
  std::string bytes_;
  bool swapped_ = false;
};

}  // namespace

Corpus gettext_catalogue(const fs::path& path, const Languages& languages) {
  const bool into_english = languages.target == "en";
  return {path.string(), {path}, [path, into_english](const PairVisitor& visit) {
            const Catalogue catalogue(path);
            for (size_t message = 0; message < catalogue.size(); ++message) {
              std::string_view source = catalogue.original(message);
              std::string_view target = catalogue.translation(message);
              if (source.empty()) continue;  // The catalogue's header
              if (into_english) std::swap(source, target);
              visit(source, target);
            }
          }};
}

}  // namespace qestrel
