#include "trainer/kernels/cuda/graphs.h"

#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

namespace qestrel::cuda {
namespace {

// The graphs share their memory, since one runs at a time and none keeps anything there.
class GraphRecorder final : public Recorder {
 public:
  std::function<void()> record(const std::function<void()>& work) override {
    c10::cuda::CUDACachingAllocator::emptyCache();  // While recording, no memory can be given back
    const auto graph = std::make_shared<at::cuda::CUDAGraph>();
    const c10::cuda::CUDAStreamGuard recording(stream_);
    // Other threads may go on calling CUDA, to poll NCCL or to save a checkpoint.
    graph->capture_begin(memory_, cudaStreamCaptureModeThreadLocal);
    work();
    graph->capture_end();
    return [graph] { graph->replay(); };  // On whichever stream is current then
  }

 private:
  c10::cuda::CUDAStream stream_ = c10::cuda::getStreamFromPool();  // The default stream cannot be recorded
  at::cuda::MempoolId_t memory_ = at::cuda::graph_pool_handle();
};

}  // namespace

std::unique_ptr<Recorder> graph_recorder() { return std::make_unique<GraphRecorder>(); }

}  // namespace qestrel::cuda
