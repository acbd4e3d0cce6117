#pragma once

#include "cluster/world.h"
#include "eval/calibration.h"
#include "trainer/data/qe_text.h"

namespace qestrel {

// From an estimator's estimates for its dev set, with the tags of `kinds`. It tells how good those are.
Calibration calibrate(const std::vector<Estimate>& estimates, const QeText& dev, const ByKind<bool>& kinds,
                      const World& world);

}  // namespace qestrel
