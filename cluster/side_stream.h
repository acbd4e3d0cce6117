#pragma once

#include <memory>

#include "cluster/cuda_check.h"

namespace qestrel {

// The stream on which sums run. Events order it against the compute stream, so the host never waits.
class SideStream {
 public:
  explicit SideStream(cudaStream_t compute) : compute_(compute) {
    int lowest = 0;
    int highest = 0;
    check_cuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest));
    stream_.reset(stream);
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    event_.reset(event);
  }

  cudaStream_t get() const { return stream_.get(); }

  void wait_for_compute() const { order(compute_, get()); }
  void make_compute_wait() const { order(get(), compute_); }

 private:
  // A wait holds on to the record before it, so one event serves every call.
  void order(cudaStream_t first, cudaStream_t second) const {
    check_cuda(cudaEventRecord(event_.get(), first));
    check_cuda(cudaStreamWaitEvent(second, event_.get()));
  }

  cudaStream_t compute_;
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

}  // namespace qestrel
