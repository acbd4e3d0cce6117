#pragma once

#include "cluster/collectives.h"

namespace qestrel {

std::unique_ptr<Collectives> mpi_collectives();

}  // namespace qestrel
