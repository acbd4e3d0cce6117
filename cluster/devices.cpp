#include "cluster/devices.h"

#include <sys/utsname.h>

#include <map>

#include "support/error.h"

namespace qestrel {

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

void require_own_devices(const std::vector<std::string>& devices) {
  std::map<std::string, size_t> owners;
  for (size_t rank = 0; rank < devices.size(); ++rank) {
    if (const auto [owner, is_new] = owners.emplace(devices[rank], rank); !is_new) {
      throw InputError("ranks {} and {} both have {}; start one rank for each GPU, or give --collectives mpi",
                       owner->second, rank, devices[rank]);
    }
  }
}

}  // namespace qestrel
