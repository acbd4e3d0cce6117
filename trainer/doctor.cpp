#include "trainer/doctor.h"

#include <ATen/ops/arange.h>
#include <fmt/ranges.h>
#include <torch/version.h>

#include <algorithm>

#include "shard/hdf5_file.h"
#include "support/progress.h"
#include "support/text.h"
#include "trainer/checks/kernel_checks.h"
#include "trainer/kernels/dispatch.h"

namespace qestrel {
namespace {

class Examination {
 public:
  using Print = std::function<void(const std::string&)>;

  Examination(const ComputeOptions& options, const World& world, const Print& print)
      : options_(options), world_(world), print_(print) {}

  void run() {
    print_(back_ends());
    list_ranks();
    check_kernels();
    check_sums();
    if (!faults_.empty())
      throw std::runtime_error(fmt::format("wrong results: {}", fmt::join(faults_, "; ")));
    print_("\nAll is well.");
  }

 private:
  // The best of several tries, in seconds. `work` returns what it wrote.
  double time(const std::function<at::Tensor()>& work) const {
    double best = INFINITY;
    for (int tries = 0; tries < 5; ++tries) {
      world_.watchdog().waiting_for("a measurement");
      world_.gather("");  // All ranks start together
      const Stopwatch watch;
      work().view(-1)[0].item();
      best = std::min(best, watch.seconds());
    }
    return best;
  }

  at::Tensor multiply() const {
    matmul({.int16 = compute_.multiplies_in_int16()}, product_, square_, square_.t());
    return product_;
  }

  void list_ranks() const {
    const double operations = 2 * std::pow(double(square_.size(0)), 3);
    const int64_t rate = std::llround(operations / time([&] { return multiply(); }) / 1e9);
    print_(fmt::format("rank  {:>12}  device", compute_.precision() + " GFLOP/s"));
    for (const std::string& line :
         world_.gather(fmt::format("{:>4}  {:>12}  {}, {}", world_.rank(), with_commas(rate),
                                   backend_.description(), backend_.location()))) {
      print_(line);
    }
  }

  // Returns the worst error of any rank, and notes the ranks whose own is too large.
  double judge(const std::string& what, double error, double tolerance) {
    const auto errors = world_.gather(fmt::to_string(error));
    double worst = 0;
    for (size_t rank = 0; rank < errors.size(); ++rank) {
      worst = std::max(worst, std::stod(errors[rank]));
      if (std::stod(errors[rank]) > tolerance)
        faults_.push_back(fmt::format("{} on rank {}, {}", what, rank, locations_[rank]));
    }
    return worst;
  }

  void check_kernels() {
    std::vector<Compute> computes = {{compute_.device, at::kFloat}};
    if (compute_.type != at::kFloat || compute_.multiplies_in_int16()) computes.push_back(compute_);
    std::string line = fmt::format("\n{:<24}", "error against reference");
    for (const Compute& compute : computes) line += fmt::format("{:>9}{:6}", compute.precision(), "");
    print_(line);
    for (const KernelCheck& check : kernel_checks()) {
      line = fmt::format("{:<24}", check.name);
      for (const Compute& compute : computes) {
        world_.watchdog().waiting_for("the kernels' results");
        Trial trial(compute);
        check.run(trial);
        const double error = judge(fmt::format("{} in {}", check.name, compute.precision()),
                                   trial.worst_error(), trial.tolerance());
        line += fmt::format("{:>9.1e} {:<5}", error, error > trial.tolerance() ? "WRONG" : "ok");
      }
      print_(line);
    }
  }

  void check_sums() {
    world_.watchdog().waiting_for("the all-reduce");
    const auto collectives = backend_.collectives(world_, options_.collectives);
    if (!collectives) return print_("\nThe all-reduce is not checked: no launcher started this process.");
    constexpr int64_t kFloats = 1 << 24;
    const at::Tensor pattern =
        at::arange(kFloats, at::device(compute_.device).dtype(at::kInt)).remainder(251).to(at::kFloat);
    const at::Tensor values = pattern.new_zeros({kFloats});
    const auto sum = [&]() -> const at::Tensor& {
      for (const at::Tensor& bucket : values.chunk(2))
        collectives->start_sum({data<float>(bucket), size_t(bucket.numel())});
      collectives->finish();
      return values;
    };
    const double seconds = time(sum);
    // Behind slow work, so that a sum that does not wait for the compute stream finds the old values.
    for (int i = 0; i < 4; ++i) multiply();
    values.add_(pattern, world_.rank() % 64 + 1);
    int weight = 0;
    for (int rank = 0; rank < world_.size(); ++rank) weight += rank % 64 + 1;
    const at::Tensor summed = sum().clone();
    const bool right = judge("the all-reduce", relative_error(summed, pattern.mul(weight)), 1e-7) <= 1e-7;
    const std::string rate = world_.size() > 1
                                 ? fmt::format(", 64 MiB in {:.1f} ms ({:.2f} GB/s)", 1e3 * seconds,
                                               double(values.nbytes()) / seconds / 1e9)
                                 : "";
    const bool nccl = compute_.device.is_cuda() && options_.collectives != "mpi";
    print_(fmt::format("\nAll-reduce through {} on {} rank{}: {}{}", nccl ? "NCCL" : "MPI", world_.size(),
                       world_.size() > 1 ? "s" : "", right ? "ok" : "WRONG", rate));
  }

  const ComputeOptions& options_;
  const World& world_;
  const Print& print_;
  Compute compute_ = open_compute(options_, world_);
  const Backend& backend_ = backend_for(compute_.device);
  std::vector<std::string> locations_ = world_.gather(backend_.location());
  int64_t size_ = compute_.device.is_cuda() ? 8192 : 1536;
  at::Tensor square_ = Trial(compute_).random({size_, size_});
  at::Tensor product_ = square_.new_empty({size_, size_});
  std::vector<std::string> faults_;
};

}  // namespace

std::string back_ends() {
  return fmt::format("cpu:   {}\ncuda:  {}\nranks: {}\nwith:  LibTorch {}, HDF5 {}\n", cpu_versions(),
                     cuda_versions(), mpi_module().version(), TORCH_VERSION, hdf5_version());
}

void doctor(const ComputeOptions& options, const World& world,
            const std::function<void(const std::string&)>& print) {
  Examination(options, world, print).run();
}

}  // namespace qestrel
