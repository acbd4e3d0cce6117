#include <algorithm>

#include "cluster/collectives.h"
#include "cluster/side_stream.h"

namespace qestrel {
namespace {

// The side stream itself copies each part out, has MPI sum it, and copies it back.
// So the order of the streams is that of NCCL's sums, and the host does not wait here either.
class RelayedCollectives final : public Collectives {
 public:
  RelayedCollectives(const World& world, cudaStream_t compute) : side_(compute), mpi_(world.collectives()) {
    void* memory = nullptr;
    check_cuda(cudaMallocHost(&memory, kRelayFloats * sizeof(float)));
    relay_.reset(memory);
  }
  ~RelayedCollectives() override { cudaStreamSynchronize(side_.get()); }

  void start_sum(std::span<float> values) override {
    side_.wait_for_compute();
    for (size_t first = 0; first < values.size(); first += kRelayFloats) {
      const auto part = values.subspan(first, std::min(kRelayFloats, values.size() - first));
      check_cuda(
          cudaMemcpyAsync(relay_.get(), part.data(), part.size_bytes(), cudaMemcpyDeviceToHost, side_.get()));
      check_cuda(cudaLaunchHostFunc(side_.get(), sum_relay, new Call{this, part.size()}));
      check_cuda(
          cudaMemcpyAsync(part.data(), relay_.get(), part.size_bytes(), cudaMemcpyHostToDevice, side_.get()));
    }
  }

  void finish() override { side_.make_compute_wait(); }

 private:
  static constexpr size_t kRelayFloats = 1 << 22;

  struct Call {
    RelayedCollectives* self;
    size_t count;
  };

  static void sum_relay(void* argument) {
    const std::unique_ptr<Call> call(static_cast<Call*>(argument));
    call->self->mpi_->start_sum({static_cast<float*>(call->self->relay_.get()), call->count});
    call->self->mpi_->finish();
  }

  SideStream side_;
  std::unique_ptr<void, cudaError_t (*)(void*)> relay_{nullptr, cudaFreeHost};
  std::unique_ptr<Collectives> mpi_;
};

}  // namespace

std::unique_ptr<Collectives> relayed_collectives(const World& world, CUstream_st* compute) {
  return std::make_unique<RelayedCollectives>(world, compute);
}

}  // namespace qestrel
