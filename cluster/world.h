#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/ranks.h"
#include "cluster/watchdog.h"

namespace qestrel {

// The ranks of this job. Owns MPI, which a process that no launcher started never initialises.
// Every rank must make the same calls of sum, broadcast, gather and on_root, in the same order.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  bool launched() const { return mpi_ != nullptr; }
  int rank() const { return place_.rank; }
  int size() const { return place_.size; }
  int local_rank() const { return place_.local_rank; }  // Among the ranks of this node
  bool is_root() const { return rank() == 0; }

  // This rank's fair share of the cores that it may run on.
  int cores() const { return cores_; }

  void sum(std::span<double> values) const;
  bool any(bool holds) const;                                      // On any rank
  void broadcast(std::string& bytes) const;                        // From the root
  std::vector<std::string> gather(const std::string& text) const;  // Every rank's, on every rank

  // For buffers in main memory, once launched.
  std::unique_ptr<Collectives> collectives() const;

  // Runs `work` on the root while the others sleep. If it throws, every rank throws.
  void on_root(const std::function<void()>& work) const;

  // The same, for work that may rightly take longer than the watchdog allows.
  void on_root_at_length(const std::function<void()>& work) const;

  // Asks the root, at length, and gives every rank its answer.
  bool root_says(const std::function<bool()>& question) const;

  // It ends a job that a launcher started, if one of its ranks makes no progress.
  Watchdog& watchdog() const { return watchdog_; }

  // Shows the message once, on the root.
  void tell(const std::string& message) const;

  // Reports a failure: once if every rank has failed. Otherwise the rest would wait for ever,
  // so it ends the whole job with `status`.
  void fail(const std::string& message, int status) const;

  // Ends the whole job at once, from any thread.
  [[noreturn]] void abort(const std::string& message, int status) const;

 private:
  mutable Watchdog watchdog_;  // It outlives MPI, whose end waits for all ranks too
  std::unique_ptr<Ranks> mpi_;
  Ranks::Place place_;
  int cores_ = 1;
};

// The cores that this process may run on, whoever else does.
int allowed_cores();

}  // namespace qestrel
