// Takes the place of the other files here in a build without CUDA.

#include "trainer/kernels/backend.h"

namespace qestrel {

const Backend* cuda_backend() { return nullptr; }

}  // namespace qestrel
