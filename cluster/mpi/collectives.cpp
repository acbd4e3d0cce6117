#include "cluster/mpi/collectives.h"

#include <mpi.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "cluster/mpi/wait.h"

namespace qestrel {
namespace {

// MPI_Iallreduce makes no progress in the background, so a thread of ours does the blocking calls.
class MpiCollectives final : public Collectives {
 public:
  MpiCollectives() {
    MPI_Comm_dup(MPI_COMM_WORLD,
                 &ranks_);  // MPI_Finalize frees it: freeing is collective, and a rank may fail alone
    worker_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  void start_sum(std::span<float> values) override {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(values);
    changed_.notify_all();
  }

  void finish() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queue_.empty(); });
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !queue_.empty(); })) {
      const std::span<float> values = queue_.front();
      lock.unlock();
      if (!sleep_until_all_arrive(ranks_, [&] { return stop.stop_requested(); })) return;
      MPI_Allreduce(MPI_IN_PLACE, values.data(), int(values.size()), MPI_FLOAT, MPI_SUM, ranks_);
      lock.lock();
      queue_.pop_front();
      changed_.notify_all();
    }
  }

  MPI_Comm ranks_ = MPI_COMM_NULL;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::span<float>> queue_;
  std::jthread worker_;
};

}  // namespace

std::unique_ptr<Collectives> mpi_collectives() { return std::make_unique<MpiCollectives>(); }

}  // namespace qestrel
