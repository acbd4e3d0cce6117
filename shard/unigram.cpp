#include "shard/unigram.h"

#include <sentencepiece_processor.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <cmath>
#include <utility>

#include "support/protobuf.h"

namespace qestrel {
namespace {

using protobuf::field;  // SentencePiece installs no header for its model

std::string from_base64(const std::string& text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

double score_of_unknown(const sentencepiece::SentencePieceProcessor& model) {
  float lowest = 0;
  for (int id = 0; id < model.GetPieceSize(); ++id) lowest = std::min(lowest, model.GetScore(id));
  return double(lowest) - 10;
}

}  // namespace

std::string sentencepiece_model_of(const nlohmann::json& model, const std::string& character_map) {
  enum Type : uint8_t { kNormal = 1, kUnknown = 2 };
  std::string proto;
  const int64_t unknown = model.at("unk_id");
  for (int64_t id = 0; const auto& entry : model.at("vocab")) {
    const Type type = id++ == unknown ? kUnknown : kNormal;
    proto += field(1, field(1, entry.at(0).get<std::string>()) + field(2, entry.at(1).get<float>()) +
                          field(3, int(type)));
  }
  return proto + field(3, field(2, from_base64(character_map)));
}

Pieces likeliest_pieces(const sentencepiece::SentencePieceProcessor& model, std::string_view text) {
  constexpr size_t kLongestPiece = 128;  // Bytes; SentencePiece learns pieces of up to 16 characters
  struct Path {
    double score = -HUGE_VAL;
    size_t start = 0;  // Of its last piece
    int32_t piece = 0;
  };
  const std::string bytes = model.Normalize(text);
  const auto is_within_character = [&](size_t at) { return (uint8_t(bytes[at]) & 0xC0) == 0x80; };
  std::vector<Path> best(bytes.size() + 1);
  best[0].score = 0;
  double unknown_score = 0;
  for (size_t start = 0; start < bytes.size(); ++start) {
    if (is_within_character(start)) continue;
    bool is_one_character = true;
    for (size_t end = start + 1; end <= std::min(bytes.size(), start + kLongestPiece); ++end) {
      if (is_within_character(end)) continue;
      const int piece = model.PieceToId(std::string_view(bytes).substr(start, end - start));
      const bool known = piece != model.unk_id();
      if (!std::exchange(is_one_character, false) && !known) continue;
      if (!known && unknown_score == 0) unknown_score = score_of_unknown(model);
      const double score = best[start].score + (known ? model.GetScore(piece) : unknown_score);
      if (score > best[end].score) best[end] = {score, start, piece};
    }
  }
  Pieces pieces;
  for (size_t end = bytes.size(); end > 0; end = best[end].start) {
    const int32_t piece = best[end].piece;
    if (pieces.empty() || piece != model.unk_id() || pieces.back() != piece) pieces.push_back(piece);
  }
  std::ranges::reverse(pieces);
  return pieces;
}

}  // namespace qestrel
