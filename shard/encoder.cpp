#include "shard/encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "shard/normalise.h"
#include "support/text.h"

namespace qestrel {

void Encoder::append_normalised(std::string_view normalised, Pieces& pieces) {
  for_each_word(normalised, [&](std::string_view word) {
    const bool is_short = word.size() < sizeof Recent::word &&
                          word.data() + sizeof Recent::word <= normalised.data() + normalised.size();
    const auto [count, first] = is_short ? look_up_short(word) : look_up(word);
    if (count == 1) return pieces.push_back(first);
    for (int32_t i = 0; i < count; ++i) pieces.push_back(pieces_[first + i]);
  });
}

Encoder::Known Encoder::look_up_short(std::string_view word) {
  static_assert(std::endian::native == std::endian::little);
  unsigned __int128 bytes = 0;
  std::memcpy(&bytes, word.data(), sizeof bytes);
  bytes &= (static_cast<unsigned __int128>(1) << (8 * word.size())) - 1;
  Recent& recent = recent_[mix(uint64_t(bytes), uint64_t(bytes >> 64)) & (kRecentWords - 1)];
  if (recent.word != bytes) recent = {bytes, look_up(word)};
  return recent.known;
}

Encoder::Known Encoder::look_up(std::string_view word) {
  if (const auto found = known_.find(word); found != known_.end()) return found->second;
  constexpr size_t kEntryBytes = 100;  // With the table's empty places, and its old copy while it grows
  if (used_ > memory_) {
    known_.clear();
    pieces_.clear();
    std::ranges::fill(recent_, Recent{});
    used_ = 0;
  }
  const Pieces pieces = vocabulary_.encode(word);
  const Known known = {int32_t(pieces.size()), pieces.size() == 1 ? pieces.front() : int32_t(pieces_.size())};
  pieces_.insert(pieces_.end(), pieces.begin(), pieces.end());
  used_ += kEntryBytes + word.size() + 2 * sizeof(int32_t) * pieces.size();
  known_.emplace(word, known);
  return known;
}

Sentence Encoder::encode(std::string_view text) {
  Sentence sentence;
  for (const std::string_view word : split(text)) {
    append_normalised(normalise(word), sentence.pieces);
    sentence.word_of_piece.resize(sentence.pieces.size(), sentence.words++);
  }
  return sentence;
}

}  // namespace qestrel
