#pragma once

#include "trainer/kernels/backend.h"

namespace qestrel::cuda {

std::unique_ptr<Recorder> graph_recorder();

}  // namespace qestrel::cuda
