#pragma once

#include "trainer/kernels/backend.h"
#include "trainer/kernels/parameter.h"

namespace qestrel {

// A GRU over sentences in time-major order, as in lstm.h.
// from_input: [tokens, 3 * units]; recurrent: [3 * units, units]. Returns the states, [tokens, units].
at::Tensor gru(const at::Tensor& from_input, Parameter& recurrent, const std::vector<int64_t>& step_sizes);

// The source sentences that a GRU attends to. See rows/additive_attention.h.
struct GruSource {
  at::Tensor keys;            // [source tokens, units]
  at::Tensor values;          // [source tokens, 2 * units]
  at::Tensor offsets;         // [sentences + 1], int32
  at::Tensor sentences;       // [sentences], int32: the number of each, in the order of a step's rows
  Parameter& v;               // [units]
  Parameter& context_weight;  // [3 * units, 2 * units]: from a context to the gates
};

// The decoder of Bahdanau et al. (2015): each step's context comes from the state before, and is an input.
// recurrent: [4 * units, units], whose last rows make the query. Returns the states and the contexts.
Tensors attentive_gru(const at::Tensor& from_input, Parameter& recurrent,
                      const std::vector<int64_t>& step_sizes, const GruSource& source);

}  // namespace qestrel
