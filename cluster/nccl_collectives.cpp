#include <nccl.h>

#include <cstring>
#include <exception>

#include "cluster/collectives.h"
#include "cluster/cuda_check.h"
#include "support/error.h"

namespace qestrel {
namespace {

void check_nccl(ncclResult_t status) {
  if (status == ncclSuccess) return;
  throw std::runtime_error(
      fmt::format("NCCL: {}: {}", ncclGetErrorString(status), ncclGetLastError(nullptr)));
}

// After an error the other ranks may never answer, and only an abort returns without them.
void close_communicator(ncclComm_t ranks) {
  if (std::uncaught_exceptions() > 0) {
    ncclCommAbort(ranks);
  } else {
    ncclCommDestroy(ranks);
  }
}

// Sums run on a stream of their own. Events order it against the compute stream, so the host never waits.
class NcclCollectives final : public Collectives {
 public:
  NcclCollectives(const World& world, cudaStream_t compute) : compute_(compute) {
    int lowest = 0;
    int highest = 0;
    check_cuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest));
    stream_.reset(stream);
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    event_.reset(event);

    ncclUniqueId id{};
    world.on_root([&] { check_nccl(ncclGetUniqueId(&id)); });
    std::string bytes(reinterpret_cast<const char*>(&id), sizeof id);
    world.broadcast(bytes);
    std::memcpy(&id, bytes.data(), sizeof id);
    ncclComm_t ranks = nullptr;
    const ncclResult_t status = ncclCommInitRank(&ranks, world.size(), id, world.rank());
    if (status == ncclInvalidUsage) {
      throw InputError("NCCL refused these ranks ({}); start one rank for each GPU, or use --device cpu",
                       ncclGetLastError(nullptr));
    }
    check_nccl(status);
    ranks_.reset(ranks);
  }

  void start_sum(std::span<float> values) override {
    order(compute_, stream_.get());
    check_nccl(ncclAllReduce(values.data(), values.data(), values.size(), ncclFloat, ncclSum, ranks_.get(),
                             stream_.get()));
  }

  void finish() override {
    order(stream_.get(), compute_);
    ncclResult_t status = ncclSuccess;
    check_nccl(ncclCommGetAsyncError(ranks_.get(), &status));
    check_nccl(status);
  }

 private:
  // A wait holds on to the record before it, so one event serves every call.
  void order(cudaStream_t first, cudaStream_t second) {
    check_cuda(cudaEventRecord(event_.get(), first));
    check_cuda(cudaStreamWaitEvent(second, event_.get()));
  }

  cudaStream_t compute_;
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
  std::unique_ptr<ncclComm, void (*)(ncclComm_t)> ranks_{nullptr, close_communicator};
};

}  // namespace

std::unique_ptr<Collectives> nccl_collectives(const World& world, CUstream_st* compute) {
  return std::make_unique<NcclCollectives>(world, compute);
}

}  // namespace qestrel
