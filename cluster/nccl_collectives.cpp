#include <nccl.h>

#include <cstring>
#include <exception>

#include "cluster/collectives.h"
#include "cluster/side_stream.h"
#include "support/error.h"

namespace qestrel {
namespace {

std::string message_of(ncclResult_t status) {
  return fmt::format("NCCL: {}: {}", ncclGetErrorString(status), ncclGetLastError(nullptr));
}

void check_nccl(ncclResult_t status) {
  if (status != ncclSuccess) throw std::runtime_error(message_of(status));
}

// After an error the other ranks may never answer, and only an abort returns without them.
void close_communicator(ncclComm_t ranks) {
  if (std::uncaught_exceptions() > 0) {
    ncclCommAbort(ranks);
  } else {
    ncclCommDestroy(ranks);
  }
}

class NcclCollectives final : public Collectives {
 public:
  NcclCollectives(const World& world, cudaStream_t compute) : side_(compute) {
    ncclUniqueId id{};
    world.on_root([&] { check_nccl(ncclGetUniqueId(&id)); });
    std::string bytes(reinterpret_cast<const char*>(&id), sizeof id);
    world.broadcast(bytes);
    std::memcpy(&id, bytes.data(), sizeof id);
    world.watchdog().waiting_for("NCCL to connect the ranks");
    ncclComm_t ranks = nullptr;
    check_nccl(ncclCommInitRank(&ranks, world.size(), id, world.rank()));
    ranks_.reset(ranks);
    poller_ = std::jthread([this, &world](const std::stop_token& stop) { poll_errors(world, stop); });
  }

  void start_sum(std::span<float> values) override {
    side_.wait_for_compute();
    check_nccl(ncclAllReduce(values.data(), values.data(), values.size(), ncclFloat, ncclSum, ranks_.get(),
                             side_.get()));
  }

  void finish() override { side_.make_compute_wait(); }

 private:
  // After a network error NCCL's kernel never ends, and the main thread may be inside any CUDA call.
  // Only another thread can notice, and ending the process is the one sure way to end the kernel.
  void poll_errors(const World& world, const std::stop_token& stop) const {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
      ncclResult_t status = ncclSuccess;
      ncclCommGetAsyncError(ranks_.get(), &status);
      if (status != ncclSuccess && status != ncclInProgress) {
        world.abort(fmt::format("qestrel: {}, while {}", message_of(status), world.watchdog().situation()),
                    1);
      }
    }
  }

  SideStream side_;
  std::unique_ptr<ncclComm, void (*)(ncclComm_t)> ranks_{nullptr, close_communicator};
  std::jthread poller_;
};

}  // namespace

std::unique_ptr<Collectives> nccl_collectives(const World& world, CUstream_st* compute) {
  return std::make_unique<NcclCollectives>(world, compute);
}

std::string nccl_version() {
  int code = 0;
  check_nccl(ncclGetVersion(&code));
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

}  // namespace qestrel
