#include "trainer/model/tagger.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/constant_pad_nd.h>

namespace qestrel {

Tagger::Tagger(const Scope& scope, int64_t width, const ByKind<bool>& kinds) : word_(scope / "tag", width) {
  if (kinds[kGaps]) {
    gap_before_ = std::make_unique<Readout>(scope / "gap_tag" / "before", width);
    gap_after_ = std::make_unique<Readout>(scope / "gap_tag" / "after", width);
  }
  if (kinds[kSourceWords]) source_word_ = std::make_unique<Readout>(scope / "source_tag", width);
}

bool Tagger::lacks(std::string_view name, const ByKind<bool>& kinds) {
  const auto has = [&](std::string_view part) { return name.contains(part); };
  return (has(".gap_tag.") && !kinds[kGaps]) || (has(".source_tag.") && !kinds[kSourceWords]);
}

// The pieces on both sides of a gap each have their say. Row 0 stands for no piece.
at::Tensor Tagger::gap_logits(std::span<const Pair> pairs, const at::Tensor& states) const {
  std::vector<int32_t> left;
  std::vector<int32_t> right;
  int32_t row = 0;
  for (const Pair& pair : pairs) {
    left.push_back(0);
    for (size_t piece = 0; piece < pair.target.size(); ++piece) {
      right.push_back(++row);
      left.push_back(row);
    }
    right.push_back(0);
  }
  const auto from = [&](const Readout& readout, const std::vector<int32_t>& rows) {
    return at::constant_pad_nd(readout(states), {1, 0}).index_select(0, upload_ints(rows, states.device()));
  };
  return from(*gap_after_, left).add(from(*gap_before_, right));
}

at::Tensor Tagger::logits(TagKind kind, std::span<const Pair> pairs, const PieceStates& states) const {
  if (kind == kGaps) return gap_logits(pairs, states.target);
  int64_t places = 0;
  for (const Pair& pair : pairs) places += int64_t(pair.places(kind));
  return (kind == kWords ? word_(states.target) : (*source_word_)(states.source)).narrow(0, 0, places);
}

at::Tensor Tagger::losses(TagKind kind, std::span<const Pair> pairs, const PieceStates& states) const {
  std::vector<float> tags;
  for (const Pair& pair : pairs) {
    tags.append_range(pair.tags[kind]);
    if (pair.tags[kind].empty()) tags.insert(tags.end(), pair.places(kind), Pair::kNoTag);
  }
  const at::Tensor gold = upload_floats(tags, states.target.device());
  return at::binary_cross_entropy_with_logits(logits(kind, pairs, states), gold.clamp_min(0),
                                              gold.ge(0).to(at::kFloat), {}, at::Reduction::None);
}

}  // namespace qestrel
