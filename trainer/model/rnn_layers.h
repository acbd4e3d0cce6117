#pragma once

#include "trainer/model/layers.h"

namespace qestrel {

class Gru {
 public:
  Gru(const Scope& scope, int64_t in, int64_t units);

  // x: [tokens, in], read in `order`. Returns [tokens, units].
  at::Tensor operator()(const at::Tensor& x, const Permutation& order,
                        const std::vector<int64_t>& step_sizes) const;

 private:
  Linear input_;
  Parameter& recurrent_;
};

// A GRU that reads each sentence from its start, and attends to the source at each step.
class AttentiveGru {
 public:
  AttentiveGru(const Scope& scope, int64_t in, int64_t units);

  // x: [tokens, in]; annotations: [tokens of `source`, 2 * units].
  // Returns each token's state, context and input side by side: [tokens, 3 * units + in].
  at::Tensor operator()(const at::Tensor& x, const TimeMajor& order, const at::Tensor& annotations,
                        const Side& source) const;

 private:
  Linear input_;
  Linear keys_;
  Parameter& recurrent_;
  Parameter& v_;
  Parameter& context_weight_;
};

}  // namespace qestrel
