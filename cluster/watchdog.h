#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

namespace qestrel {

// Notices, on a thread of its own, that a rank has stopped making progress.
class Watchdog {
 public:
  static constexpr int64_t kDefaultSeconds = 600;

  using Report = std::function<void(const std::string&)>;

  // `on_timeout` must end the process. `on_stop` hears once where a stop signal found the rank waiting:
  // that signal is all that a launcher gives the others when one rank dies.
  void start(Report on_timeout, Report on_stop);

  // Returns the limit before. 0 is no limit.
  int64_t set_limit(int64_t seconds) { return limit_.exchange(seconds); }

  // Each call counts as progress. `what` is a literal that follows "waiting for".
  void waiting_for(const char* what);
  void set_step(int64_t step) { step_ = step; }  // 0 outside training

  std::string situation() const;  // "waiting for a checkpoint at step 12"

 private:
  std::atomic<int64_t> limit_ = kDefaultSeconds;
  std::atomic<int64_t> idle_ticks_ = 0;
  std::atomic<int64_t> step_ = 0;
  std::atomic<const char*> what_ = "the ranks to start";
  std::jthread thread_;
};

}  // namespace qestrel
