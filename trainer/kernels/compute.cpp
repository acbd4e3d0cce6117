#include "trainer/kernels/compute.h"

#include <ATen/Parallel.h>

#include <cstdlib>

#include "support/error.h"
#include "trainer/kernels/backend.h"
#include "trainer/kernels/cpu/simd.h"

namespace qestrel {
namespace {

bool on_all_ranks(bool holds, const World& world) { return !world.any(!holds); }

void set_threads(int64_t wanted, const World& world) {
  const char* variable = std::getenv("OMP_NUM_THREADS");
  if (wanted == 0 && variable != nullptr)
    wanted = std::min<int64_t>(std::strtol(variable, nullptr, 10), world.cores());
  at::set_num_threads(wanted > 0 ? int(wanted) : world.cores());
}

}  // namespace

// Any other device stays in fp32, so that a run can go on there.
bool Compute::multiplies_in_int16() const { return int16 && device.is_cpu() && cpu::simd_floats() >= 8; }

std::string Compute::precision() const {
  if (int8) return "int8";
  if (int16) return "int16";
  return type == at::kBFloat16 ? "bf16" : "fp32";
}

std::string Compute::description(const World& world) const {
  const std::string ranks = world.size() > 1 ? fmt::format("{} ranks of ", world.size()) : "";
  return fmt::format("{}{} in {}", ranks, backend_for(device).description(),
                     int16 && !multiplies_in_int16() ? "fp32" : precision());
}

Compute open_compute(const ComputeOptions& options, const World& world) {
  set_threads(options.threads, world);
  world.watchdog().set_step(0);
  world.watchdog().waiting_for("the ranks to open their devices");
  world.watchdog().set_limit(options.timeout);
  const bool gpu = options.device != "cpu" && on_all_ranks(cuda_backend() != nullptr, world);
  if (options.device == "cuda" && !gpu) {
    constexpr const char* kMessage =
        "--device cuda: no GPU is visible, or this Qestrel was built without CUDA";
    // If SLURM gave the job GPUs, the node is at fault, and another start may get a better one.
    if (std::getenv("SLURM_GPUS_ON_NODE") != nullptr) throw std::runtime_error(kMessage);
    throw InputError(kMessage);
  }
  const Backend& backend = backend_for(gpu ? at::kCUDA : at::kCPU);
  const at::Device device = backend.open(world);
  if (options.precision == "bf16" && !on_all_ranks(backend.computes(at::kBFloat16), world)) {
    throw InputError("this {} cannot compute in bf16", gpu ? "GPU" : "processor");
  }
  const bool bf16 =
      options.precision == "bf16" ||
      (options.precision == "auto" && on_all_ranks(backend.fastest_type() == at::kBFloat16, world));
  // With AVX-512, fp32 is as fast.
  const bool int16 =
      options.precision == "int16" ||
      (options.precision == "auto" && on_all_ranks(!gpu && !bf16 && cpu::simd_floats() == 8, world));
  return {.device = device, .type = bf16 ? at::kBFloat16 : at::kFloat, .int16 = int16};
}

Compute open_inference(const ComputeOptions& options, const World& world) {
  const bool int8 = options.precision == "int8";
  if (int8 && options.device == "cuda") throw InputError("--precision int8 is for CPUs; a GPU takes bf16");
  ComputeOptions around = options;
  if (int8) {
    around.precision = "auto";
    around.device = "cpu";
  }
  Compute compute = open_compute(around, world);
  compute.fixed = compute.device.is_cpu();
  compute.int8 = int8;
  compute.int8_if_passed =
      options.precision == "auto" && on_all_ranks(backend_for(compute.device).has_fast_int8(), world);
  return compute;
}

}  // namespace qestrel
