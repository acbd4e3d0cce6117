#pragma once

#include "trainer/checks/trial.h"

namespace qestrel {

// Replayed passes of a small pretraining, against plain ones.
void check_replay(Trial& trial);

}  // namespace qestrel
