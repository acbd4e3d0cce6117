#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <future>

namespace qestrel {

// Does jobs on several threads, and their conclusions on the caller's, in the order of the jobs.
class OrderedJobs {
 public:
  using Conclusion = std::function<void()>;

  // Gets a number below `threads` that no other job has meanwhile, for whatever it cannot share.
  using Job = std::function<Conclusion(size_t slot)>;

  explicit OrderedJobs(size_t threads) : threads_(threads) {}

  void add(Job job);  // Waits while all threads are busy
  void finish();

 private:
  void conclude_oldest();

  size_t threads_;
  size_t added_ = 0;
  std::deque<std::future<Conclusion>> running_;
};

}  // namespace qestrel
