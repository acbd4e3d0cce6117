#include "support/parallel.h"

namespace qestrel {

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
