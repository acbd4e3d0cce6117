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

std::string file_checksum(const std::filesystem::path& path) {
  File file = File::open(path);
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  std::vector<char> buffer(1 << 18);
  while (const size_t got = file.read(buffer)) XXH3_64bits_update(&state, buffer.data(), got);
  return to_hex(XXH3_64bits_digest(&state));
}

}  // namespace qestrel
