#pragma once

#include "trainer/checks/trial.h"

namespace qestrel {

// Two of kernel_checks().
void check_gru(Trial& trial);
void check_attentive_gru(Trial& trial);

}  // namespace qestrel
