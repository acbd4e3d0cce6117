#pragma once

#include <string>
#include <vector>

namespace qestrel {

std::string host_name();

// Where SLURM shows each rank only its own GPU, that one is number 0 for all of them.
constexpr int device_of_rank(int local_rank, int visible_devices) { return local_rank % visible_devices; }

// NCCL may hang on a GPU that two ranks share. `devices` names each rank's, with its host.
void require_own_devices(const std::vector<std::string>& devices);

}  // namespace qestrel
