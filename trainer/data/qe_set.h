#pragma once

#include <string>
#include <vector>

#include "shard/encoder.h"
#include "shard/qe_files.h"
#include "trainer/data/label_scale.h"

namespace qestrel {

// The pieces of a segment, or an InputError if it is no text or has more than kMaxPieces.
Sentence encode_line(const Field& segment, Encoder& encoder);

// Throws InputError for whatever QeSet would refuse with any vocabulary.
void check_qe_set(const fs::path& path, const ReadOptions& options, bool tags);

// Sources, machine translations and labels, in memory.
class QeSet final : public PairBlocks {
 public:
  QeSet(const fs::path& path, const ReadOptions& options, Encoder& encoder, bool tags);

  const LabelKind& label_kind() const { return label_kind_; }
  const std::vector<std::string>& sources() const { return sources_; }  // Normalised
  const std::vector<Pair>& pairs() const { return pairs_; }
  bool has_tags() const;
  std::string checksum() const;

  // 0 to 1 if all labels lie in that range, and otherwise their own range.
  LabelScale scale(bool higher_is_better) const;

  // As training data it is one block, without the pairs that have an empty side.
  const std::vector<Size>& sizes() const override { return sizes_; }
  std::vector<Pair> read(size_t block) override;

 private:
  LabelKind label_kind_;
  std::vector<std::string> sources_;
  std::vector<Pair> pairs_;
  std::vector<Size> sizes_ = {{}};
};

}  // namespace qestrel
