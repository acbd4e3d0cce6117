#pragma once

#include "trainer/data/batch.h"

namespace qestrel {

// The keys and values that a decoder has made so far, for each of its layers. Every source sentence has the
// same number of hypotheses, which are neighbours.
class DecoderCache {
 public:
  // `of_sources`: for each layer, [tokens of `source`, 2 * dim]
  DecoderCache(Tensors of_sources, const Side& source, int64_t heads);

  int64_t steps() const { return own_.back().defined() ? own_.back().size(1) : 0; }

  // qkv: [hypotheses, 3 * dim], of the newest position. Keeps its keys and values.
  at::Tensor attend_to_self(size_t layer, const at::Tensor& qkv);
  at::Tensor attend_to_source(size_t layer, const at::Tensor& queries) const;

  void keep_hypotheses(const std::vector<int32_t>& rows);  // A row may be kept several times
  void keep_sources(const std::vector<int32_t>& numbers);

 private:
  Tensors own_;  // [hypotheses, steps, 2 * dim]
  Tensors of_sources_;
  std::vector<int64_t> lengths_;  // Of the sources
  int64_t heads_;
};

}  // namespace qestrel
