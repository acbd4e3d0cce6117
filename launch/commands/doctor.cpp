#include "trainer/doctor.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"

namespace qestrel {

Action doctor_command(Options& options) {
  auto compute = std::make_shared<ComputeOptions>(ComputeOptions{.timeout = 120});
  add_compute_options(options, *compute);
  return {[compute](const World& world) {
    const auto print = [&](const std::string& line) {
      if (world.is_root()) print_result(line + '\n');
    };
    print("Qestrel " QESTREL_VERSION);
    doctor(*compute, world, print);
  }};
}

}  // namespace qestrel
