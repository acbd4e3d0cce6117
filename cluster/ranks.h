#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace qestrel {

class Collectives;

// What Qestrel asks of MPI, which is initialised while this lives.
class Ranks {
 public:
  struct Place {
    int rank = 0;
    int size = 1;
    int local_rank = 0;  // Among the ranks of this node
  };

  virtual ~Ranks() = default;

  virtual Place place() const = 0;
  virtual void sum(std::span<double> values) const = 0;
  virtual void sum_on_node(std::span<int> values) const = 0;
  virtual void broadcast(std::string& bytes) const = 0;
  virtual std::vector<std::string> gather(const std::string& text) const = 0;
  virtual std::unique_ptr<Collectives> collectives() const = 0;

  // These sleep until every rank has called them. The second is apart from any collective under way, and
  // returns false if it gave up.
  virtual void meet() const = 0;
  virtual bool meet_after_failure(const std::function<bool()>& give_up) const = 0;

  virtual void abort(int status) const = 0;
};

// All code that calls MPI is in a module, which a lone process never loads. Merely loading Open MPI with UCX
// takes as long as the whole of scoring one sentence does.
struct MpiModule {
  std::unique_ptr<Ranks> (*start)();
  std::string (*version)();
};

const MpiModule& mpi_module();

}  // namespace qestrel
