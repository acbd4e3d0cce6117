#include "support/parallel.h"

#include <future>
#include <vector>

namespace qestrel {

void parallel_for(size_t count, int threads, const std::function<void(size_t, int)>& work) {
  const auto share = [&](int thread) {
    for (size_t item = count * thread / threads; item < count * (thread + 1) / threads; ++item)
      work(item, thread);
  };
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, share, thread));
  share(0);
  for (auto& other : others) other.get();
}

void OrderedJobs::add(Job job) {
  // The job starts before the conclusion that makes room for it, so that no core waits for that.
  const bool full = running_.size() == threads_;
  if (full) running_.front().wait();
  running_.push_back(std::async(threads_ > 1 ? std::launch::async : std::launch::deferred, std::move(job),
                                added_++ % threads_));
  if (full) conclude_oldest();
}

void OrderedJobs::finish() {
  while (!running_.empty()) conclude_oldest();
}

void OrderedJobs::conclude_oldest() {
  const Conclusion conclusion = running_.front().get();
  running_.pop_front();
  conclusion();
}

}  // namespace qestrel
