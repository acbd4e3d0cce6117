#pragma once

// Writes fields of protocol buffers. The few that are needed spare the build a protobuf compiler.

#include <bit>
#include <cstdint>
#include <string>

namespace qestrel::protobuf {

template <class T>
std::string little_endian(T value) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += char(value | 0x80);
  return bytes + char(value);
}

// The low three bits of a field's key give its wire type.
std::string field(int number, std::integral auto value) { return varint(number << 3) + varint(value); }
inline std::string field(int number, double value) { return varint(number << 3 | 1) + little_endian(value); }
inline std::string field(int number, float value) { return varint(number << 3 | 5) + little_endian(value); }
inline std::string field(int number, const std::string& bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()) + bytes;
}

}  // namespace qestrel::protobuf
