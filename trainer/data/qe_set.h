#pragma once

#include <string>
#include <vector>

#include "trainer/data/label_scale.h"
#include "trainer/data/qe_text.h"

namespace qestrel {

// Sources, machine translations and labels, in memory.
class QeSet final : public PairBlocks {
 public:
  QeSet(const QeText& text, Encoder& encoder);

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
