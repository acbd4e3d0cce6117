// Takes the place of the other files here in a build without CUDA.

#include "trainer/kernels/backend.h"

namespace qestrel {

std::string cuda_versions() { return "not in this build"; }

const Backend* cuda_backend() { return nullptr; }

}  // namespace qestrel
