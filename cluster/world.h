#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace qestrel {

// The ranks of this job. Owns MPI, which a process that no launcher started never initialises.
// Every rank must make the same calls of sum, broadcast and on_root, in the same order.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  bool launched() const { return mpi_ != nullptr; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  int local_rank() const { return local_rank_; }  // Among the ranks of this node
  int local_size() const { return local_size_; }
  bool is_root() const { return rank_ == 0; }

  // This rank's fair share of the cores that it may run on.
  int cores() const { return cores_; }

  void sum(std::span<double> values) const;
  void broadcast(std::string& bytes) const;  // From the root

  // Runs `work` on the root while the others sleep. If it throws, every rank throws.
  void on_root(const std::function<void()>& work) const;

  // Shows the message once, on the root.
  void tell(const std::string& message) const;

  // Reports a failure: once if every rank has failed. Otherwise the rest would wait for ever,
  // so it ends the whole job with `status`.
  void fail(const std::string& message, int status) const;

 private:
  struct Mpi;
  std::unique_ptr<Mpi> mpi_;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
  int cores_ = 1;
};

// The cores that this process may run on, whoever else does.
int allowed_cores();

}  // namespace qestrel
