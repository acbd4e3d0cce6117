#pragma once

#include <string>
#include <vector>

#include "trainer/data/qe_text.h"

namespace qestrel {

// Sources, machine translations and labels, in memory.
class QeSet final : public PairBlocks {
 public:
  QeSet(const QeText& text, Tokeniser& tokeniser, bool tags);

  const std::vector<Pair>& pairs() const { return pairs_; }
  std::string checksum() const;

  // As training data it is one block, without the pairs that have an empty side.
  const std::vector<Size>& sizes() const override { return sizes_; }
  std::vector<Pair> read(size_t block) override;

 private:
  std::vector<Pair> pairs_;
  std::vector<Size> sizes_ = {{}};
};

}  // namespace qestrel
