#pragma once

#include <functional>
#include <string>

#include "cluster/world.h"
#include "trainer/compute_options.h"

namespace qestrel {

// A line for each device and library that this build stands on, with its version. It needs no GPU.
std::string back_ends();

// Checks every rank's device and the sums between them, and gives `print` the report line by line.
// Throws, after the report, if any result was wrong.
void doctor(const ComputeOptions& options, const World& world,
            const std::function<void(const std::string&)>& print);

}  // namespace qestrel
