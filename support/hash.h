#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace qestrel {

uint64_t hash_text(std::string_view bytes, uint64_t seed = 0);

template <class T>
uint64_t hash_values(std::span<const T> values, uint64_t seed = 0) {
  return hash_text({reinterpret_cast<const char*>(values.data()), values.size_bytes()}, seed);
}

std::string to_hex(uint64_t hash);

// The XXH3 hash of bytes that come in parts.
class Checksum {
 public:
  Checksum();

  void add(std::string_view bytes);
  std::string hex() const;

 private:
  std::shared_ptr<void> state_;
};

// The file's XXH3 hash, as `xxhsum -H3` prints it.
std::string file_checksum(const std::filesystem::path& path);

// The `counter`th number of the SplitMix64 sequence that starts at `key`.
constexpr uint64_t mix(uint64_t key, uint64_t counter) {
  uint64_t z = key + (counter + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

// Unlike std::shuffle, this gives the same order with every standard library.
template <class T>
void keyed_shuffle(std::vector<T>& items, uint64_t key) {
  for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[mix(key, i) % i]);
}

}  // namespace qestrel
