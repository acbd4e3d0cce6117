#include "trainer/data/qe_set.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "support/error.h"
#include "support/hash.h"

namespace qestrel {

QeSet::QeSet(const QeText& text, Encoder& encoder) {
  for (size_t i = 0; i < text.pairs.size(); ++i) {
    const Sentence translation = text.pairs[i].translation.encode(encoder);
    Pair pair = {text.pairs[i].source.encode(encoder).pieces, translation.pieces, float(text.labels[i])};
    if (!text.tags[i].empty()) {
      for (const int32_t word : translation.word_of_piece) pair.tags.push_back(text.tags[i][word]);
    }
    if (!pair.has_empty_side()) sizes_[0] = {sizes_[0].pairs + 1, sizes_[0].tokens + pair.tokens()};
    pairs_.push_back(std::move(pair));
  }
  if (sizes_[0].pairs == 0)
    throw InputError("{} has no line with both a source and a translation", text.name);
}

bool QeSet::has_tags() const {
  return std::ranges::any_of(pairs_, [](const Pair& pair) { return !pair.tags.empty(); });
}

std::string QeSet::checksum() const {
  uint64_t hash = 0;
  for (const Pair& pair : pairs_) {
    hash = hash_values<int8_t>(pair.tags, mix(hash ^ hash_pieces(pair), std::bit_cast<uint32_t>(pair.label)));
  }
  return to_hex(hash);
}

LabelScale QeSet::scale(bool higher_is_better) const {
  const auto [lowest, highest] = std::ranges::minmax_element(pairs_, {}, &Pair::label);
  if (lowest->label == highest->label) {
    throw InputError("every training label is {}, so there is nothing to learn", lowest->label);
  }
  if (lowest->label >= 0 && highest->label <= 1) return {0, 1, higher_is_better};
  return {lowest->label, highest->label, higher_is_better};
}

std::vector<Pair> QeSet::read(size_t /*block*/) {
  std::vector<Pair> usable;
  std::ranges::remove_copy_if(pairs_, std::back_inserter(usable), &Pair::has_empty_side);
  return usable;
}

}  // namespace qestrel
