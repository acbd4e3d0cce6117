#pragma once

#include <functional>
#include <string>

#include "cluster/world.h"
#include "trainer/compute_options.h"

namespace qestrel {

// Checks every rank's device and the sums between them, and gives `print` the report line by line.
// Throws, after the report, if any result was wrong.
void doctor(const ComputeOptions& options, const World& world,
            const std::function<void(const std::string&)>& print);

}  // namespace qestrel
