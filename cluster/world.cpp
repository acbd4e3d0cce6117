#include "cluster/world.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <vector>

#include "cluster/collectives.h"
#include "cluster/devices.h"
#include "support/error.h"
#include "support/progress.h"

namespace qestrel {
namespace {

bool started_by_launcher() {
  return std::ranges::any_of(
      std::initializer_list<const char*>{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
      [](const char* name) { return std::getenv(name) != nullptr; });
}

cpu_set_t affinity() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return allowed;
}

// A core that k ranks of the node may use counts as 1/k for each.
int share_of_cores(const Ranks& ranks) {
  const cpu_set_t allowed = affinity();
  std::vector<int> users(CPU_SETSIZE);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &allowed) ? 1 : 0;
  ranks.sum_on_node(users);
  double share = 1e-6;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) share += CPU_ISSET(cpu, &allowed) ? 1.0 / users[cpu] : 0;
  return std::max(1, int(share));
}

}  // namespace

int allowed_cores() {
  const cpu_set_t allowed = affinity();
  return std::max(1, CPU_COUNT(&allowed));
}

World::World() : cores_(allowed_cores()) {
  if (started_by_launcher()) {
    // Two ranks speak for all, since one of them may be the rank that died.
    watchdog_.start([this](const std::string& what) { abort("qestrel: " + what, 1); },
                    [this](const std::string& what) {
                      if (rank() < 2) qestrel::tell(fmt::format("Rank {} was {}.", rank(), what));
                    });
    mpi_ = mpi_module().start();
    place_ = mpi_->place();
    cores_ = share_of_cores(*mpi_);
  }
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (size() == 1 && tasks != nullptr && std::strtol(tasks, nullptr, 10) > 1) {
    throw InputError("srun started {} tasks that cannot see each other; add --mpi=pmix to srun", tasks);
  }
}

World::~World() { watchdog_.waiting_for("the other ranks to end"); }

void World::sum(std::span<double> values) const {
  if (size() > 1) mpi_->sum(values);
}

bool World::any(bool holds) const {
  double votes = holds ? 1 : 0;
  sum({&votes, 1});
  return votes > 0;
}

void World::broadcast(std::string& bytes) const {
  if (size() > 1) mpi_->broadcast(bytes);
}

std::vector<std::string> World::gather(const std::string& text) const {
  return size() > 1 ? mpi_->gather(text) : std::vector{text};
}

std::unique_ptr<Collectives> World::collectives() const { return mpi_->collectives(); }

void World::on_root_at_length(const std::function<void()>& work) const {
  const int64_t limit = watchdog_.set_limit(0);
  on_root(work);
  watchdog_.waiting_for("the other ranks");
  watchdog_.set_limit(limit);
}

void World::on_root(const std::function<void()>& work) const {
  std::exception_ptr failure;
  std::string outcome;  // Empty, or the kind of the error and then its message
  try {
    if (is_root()) work();
  } catch (const std::exception& error) {
    failure = std::current_exception();
    outcome =
        fmt::format("{}{}", dynamic_cast<const InputError*>(&error) != nullptr ? 'i' : 'x', error.what());
  }
  if (size() > 1) mpi_->meet();
  broadcast(outcome);
  if (failure) std::rethrow_exception(failure);
  if (outcome.starts_with('i')) throw InputError("{}", outcome.substr(1));
  if (!outcome.empty()) throw std::runtime_error(outcome.substr(1));
}

bool World::root_says(const std::function<bool()>& question) const {
  std::string answer;
  on_root_at_length([&] { answer = question() ? "yes" : ""; });
  broadcast(answer);
  return !answer.empty();
}

void World::tell(const std::string& message) const {
  if (is_root()) qestrel::tell(message);
}

void World::fail(const std::string& message, int status) const {
  const Stopwatch watch;
  // The launcher sends this to the rest when the first rank exits, and would report it in place of `status`.
  std::signal(SIGTERM, SIG_IGN);
  watchdog_.set_step(0);
  watchdog_.waiting_for("the other ranks to fail too");
  if (size() > 1 && !mpi_->meet_after_failure([&] { return watch.seconds() > 3; })) abort(message, status);
  tell(message);
}

void World::abort(const std::string& message, int status) const {
  alarm(10);  // Writing the message may hang too, and so may MPI
  qestrel::tell(fmt::format("{} (on rank {}, {})", message, rank(), host_name()));
  if (launched()) mpi_->abort(status);
  std::_Exit(status);
}

}  // namespace qestrel
