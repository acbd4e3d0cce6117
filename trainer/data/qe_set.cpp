#include "trainer/data/qe_set.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "shard/normalise.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace qestrel {

void check_qe_set(const fs::path& path, const ReadOptions& options, bool tags) {
  read_qe_set(path, options, tags, [](const QeRow& row) {
    row.source.require_text();
    row.translation.require_text();
  });
}

Sentence encode_line(const Field& segment, Encoder& encoder) {
  Sentence sentence = encoder.encode(segment.text());
  if (std::ssize(sentence.pieces) > kMaxPieces) {
    throw InputError("{}: the segment has {} pieces and the limit is {}; split it into sentences",
                     segment.where(), with_commas(std::ssize(sentence.pieces)), with_commas(kMaxPieces));
  }
  return sentence;
}

QeSet::QeSet(const fs::path& path, const ReadOptions& options, Encoder& encoder, bool tags) {
  label_kind_ = read_qe_set(path, options, tags, [&](const QeRow& row) {
    sources_.push_back(normalise(row.source.text()));
    const Sentence translation = encode_line(row.translation, encoder);
    Pair pair = {encode_line(row.source, encoder).pieces, translation.pieces, row.label};
    if (!row.tags.empty()) {
      for (const int32_t word : translation.word_of_piece) pair.tags.push_back(row.tags[word]);
    }
    if (!pair.has_empty_side()) sizes_[0] = {sizes_[0].pairs + 1, sizes_[0].tokens + pair.tokens()};
    pairs_.push_back(std::move(pair));
  });
  if (sizes_[0].pairs == 0)
    throw InputError("{} has no line with both a source and a translation", path.string());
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
