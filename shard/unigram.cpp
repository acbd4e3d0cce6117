#include "shard/unigram.h"

#include <boost/beast/core/detail/base64.hpp>

namespace qestrel {
namespace {

// SentencePiece installs no header for its protocol buffer, so the few fields are written here.
std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += char(value | 0x80);
  return bytes + char(value);
}

std::string number_field(int field, uint64_t value) { return varint(field << 3) + varint(value); }

std::string bytes_field(int field, const std::string& bytes) {
  return varint(field << 3 | 2) + varint(bytes.size()) + bytes;
}

std::string float_field(int field, float value) {
  return varint(field << 3 | 5) + std::string(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string from_base64(const std::string& text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

}  // namespace

std::string sentencepiece_model_of(const nlohmann::json& model, const std::string& character_map) {
  enum Type : uint8_t { kNormal = 1, kUnknown = 2 };
  std::string proto;
  const int64_t unknown = model.at("unk_id");
  for (int64_t id = 0; const auto& entry : model.at("vocab")) {
    const Type type = id++ == unknown ? kUnknown : kNormal;
    proto +=
        bytes_field(1, bytes_field(1, entry.at(0)) + float_field(2, entry.at(1)) + number_field(3, type));
  }
  return proto + bytes_field(3, bytes_field(2, from_base64(character_map)));
}

}  // namespace qestrel
