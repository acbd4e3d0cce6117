#include "trainer/data/qe_set.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "support/error.h"
#include "support/hash.h"
#include "trainer/data/piece_tags.h"

namespace qestrel {

QeSet::QeSet(const QeText& text, Tokeniser& tokeniser, bool tags) {
  for (size_t i = 0; i < text.pairs.size(); ++i) {
    const Sentence translation = text.pairs[i].translation.encode(tokeniser);
    const Sentence source = text.pairs[i].source.encode(tokeniser);
    Pair pair = {source.pieces, translation.pieces, float(text.labels[i])};
    if (tags) pair.tags = tags_of_pieces(text.tags[i], source, translation);
    if (!pair.has_empty_side()) sizes_[0] = {sizes_[0].pairs + 1, sizes_[0].tokens + pair.tokens()};
    pairs_.push_back(std::move(pair));
  }
  if (sizes_[0].pairs == 0)
    throw InputError("{} has no line with both a source and a translation", text.name);
}

std::string QeSet::checksum() const {
  uint64_t hash = 0;
  for (const Pair& pair : pairs_) {
    hash = mix(hash ^ hash_pieces(pair), std::bit_cast<uint32_t>(pair.label));
    for (const TagKind kind : kTagKinds) {
      if (kind == kWords || !pair.tags[kind].empty()) hash = hash_values<int8_t>(pair.tags[kind], hash);
    }
  }
  return to_hex(hash);
}

std::vector<Pair> QeSet::read(size_t /*block*/) {
  std::vector<Pair> usable;
  std::ranges::remove_copy_if(pairs_, std::back_inserter(usable), &Pair::has_empty_side);
  return usable;
}

}  // namespace qestrel
