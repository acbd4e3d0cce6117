#pragma once

#include "trainer/data/batch.h"

namespace qestrel {

// The keys and values that a decoder has made so far, for each of its layers. Every source sentence has the
// same number of hypotheses, which are neighbours.
class DecoderCache {
 public:
  // `of_sources`: for each layer, [tokens of `source`, 2 * dim]
  DecoderCache(Tensors of_sources, const Side& source, int64_t heads);

  int64_t steps() const { return steps_; }
  void begin_step(int64_t hypotheses);

  // qkv: [hypotheses, 3 * dim], of the newest position. Keeps its keys and values.
  at::Tensor attend_to_self(size_t layer, const at::Tensor& qkv);
  at::Tensor attend_to_source(size_t layer, const at::Tensor& queries) const;

  void keep_hypotheses(const std::vector<int32_t>& rows);  // A row may be kept several times
  void keep_sources(const std::vector<int32_t>& numbers);

 private:
  // For each layer [rows, 2 * dim], with a row for each hypothesis of each step. Rows are only ever added.
  Tensors own_;
  int64_t used_rows_ = 0;
  int64_t steps_ = 0;
  std::vector<int32_t> seen_;  // [hypotheses, steps]: the rows of each one's positions
  at::Tensor seen_on_device_;
  AttentionLayout to_sources_;
  Tensors of_sources_;
  std::vector<int64_t> lengths_;  // Of the sources
};

}  // namespace qestrel
