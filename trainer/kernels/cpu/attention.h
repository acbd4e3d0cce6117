#pragma once

#include "trainer/kernels/attention_problem.h"

namespace qestrel::cpu {

// The forward pass, or the backward pass if the problem has gradients to fill.
void attend(const AttentionProblem& problem);

}  // namespace qestrel::cpu
