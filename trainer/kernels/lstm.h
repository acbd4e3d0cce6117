#pragma once

#include <vector>

#include "trainer/kernels/parameter.h"

namespace qestrel {

// An LSTM over sentences in time-major order: the first tokens of all sentences, longest sentence first,
// then the second tokens, and so on. step_sizes[t] sentences are longer than t.
// from_input: [tokens, 4 * units], the inputs' share of the gates; recurrent: [4 * units, units].
// Returns the hidden states, [tokens, units].
at::Tensor lstm(const at::Tensor& from_input, Parameter& recurrent, const std::vector<int64_t>& step_sizes);

}  // namespace qestrel
