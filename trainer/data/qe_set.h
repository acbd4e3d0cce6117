#pragma once

#include <string>
#include <vector>

#include "shard/encoder.h"
#include "support/lines.h"
#include "trainer/data/label_scale.h"

namespace qestrel {

// The pieces of the reader's line, or an InputError if it is no text or has more than kMaxPieces.
Sentence encode_line(const LineReader& reader, Encoder& encoder);

// Throws InputError for whatever QeSet would refuse with any vocabulary.
void check_qe_set(const fs::path& prefix, bool tags);

// Sources, machine translations and labels, in memory.
class QeSet final : public PairBlocks {
 public:
  // Reads PREFIX.src, .mt and .hter, and with `tags` also PREFIX.tags if it exists.
  QeSet(const fs::path& prefix, Encoder& encoder, bool tags);

  const std::vector<Pair>& pairs() const { return pairs_; }
  bool has_tags() const;
  std::string checksum() const;

  // 0 to 1 if all labels lie in that range, and otherwise their own range.
  LabelScale scale(bool higher_is_better) const;

  // As training data it is one block, without the pairs that have an empty side.
  const std::vector<Size>& sizes() const override { return sizes_; }
  std::vector<Pair> read(size_t block) override;

 private:
  std::vector<Pair> pairs_;
  std::vector<Size> sizes_ = {{}};
};

}  // namespace qestrel
