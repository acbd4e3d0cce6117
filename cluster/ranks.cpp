#include "cluster/ranks.h"

#include <dlfcn.h>

#include <stdexcept>

namespace qestrel {

// It stays loaded. MPI's own plug-ins need its symbols to be global.
const MpiModule& mpi_module() {
  void* library = dlopen("libqestrel_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw std::runtime_error(std::string("cannot load MPI: ") + dlerror());
  return *static_cast<const MpiModule*>(dlsym(library, "qestrel_mpi_module"));
}

}  // namespace qestrel
