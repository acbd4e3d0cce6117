#include "support/hash.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/files.h"

namespace qestrel {

uint64_t hash_text(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string to_hex(uint64_t hash) { return fmt::format("{:016x}", hash); }

Checksum::Checksum() : state_(std::make_shared<XXH3_state_t>()) {
  XXH3_64bits_reset(static_cast<XXH3_state_t*>(state_.get()));
}

void Checksum::add(std::string_view bytes) {
  XXH3_64bits_update(static_cast<XXH3_state_t*>(state_.get()), bytes.data(), bytes.size());
}

std::string Checksum::hex() const {
  return to_hex(XXH3_64bits_digest(static_cast<XXH3_state_t*>(state_.get())));
}

std::string file_checksum(const std::filesystem::path& path) {
  File file = File::open(path);
  Checksum checksum;
  std::vector<char> buffer(1 << 18);
  while (const size_t got = file.read(buffer)) checksum.add({buffer.data(), got});
  return checksum.hex();
}

}  // namespace qestrel
