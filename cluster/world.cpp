#include "cluster/world.h"

#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <vector>

#include "cluster/devices.h"
#include "cluster/mpi_wait.h"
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
int share_of_cores(MPI_Comm node) {
  const cpu_set_t allowed = affinity();
  std::vector<int> users(CPU_SETSIZE);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &allowed) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  double share = 1e-6;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) share += CPU_ISSET(cpu, &allowed) ? 1.0 / users[cpu] : 0;
  return std::max(1, int(share));
}

}  // namespace

int allowed_cores() {
  const cpu_set_t allowed = affinity();
  return std::max(1, CPU_COUNT(&allowed));
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

struct World::Mpi {
  Mpi() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &granted);
    if (granted < MPI_THREAD_MULTIPLE) throw std::runtime_error("this MPI lacks MPI_THREAD_MULTIPLE");
    MPI_Comm_dup(MPI_COMM_WORLD, &failed);
  }
  Mpi(const Mpi&) = delete;
  Mpi& operator=(const Mpi&) = delete;
  ~Mpi() { MPI_Finalize(); }

  MPI_Comm failed = MPI_COMM_NULL;  // Where failing ranks meet, apart from any collective under way
};

World::World() : cores_(allowed_cores()) {
  if (started_by_launcher()) {
    // Two ranks speak for all, since one of them may be the rank that died.
    watchdog_.start([this](const std::string& what) { abort("qestrel: " + what, 1); },
                    [this](const std::string& what) {
                      if (rank_ < 2) qestrel::tell(fmt::format("Rank {} was {}.", rank_, what));
                    });
    mpi_ = std::make_unique<Mpi>();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank_);
    MPI_Comm_size(node, &local_size_);
    cores_ = share_of_cores(node);
    MPI_Comm_free(&node);
  }
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (size_ == 1 && tasks != nullptr && std::strtol(tasks, nullptr, 10) > 1) {
    throw InputError("srun started {} tasks that cannot see each other; add --mpi=pmix to srun", tasks);
  }
}

World::~World() { watchdog_.waiting_for("the other ranks to end"); }

void World::sum(std::span<double> values) const {
  if (size_ > 1)
    MPI_Allreduce(MPI_IN_PLACE, values.data(), int(values.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void World::broadcast(std::string& bytes) const {
  if (size_ == 1) return;
  int length = int(bytes.size());
  MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
  bytes.resize(length);
  MPI_Bcast(bytes.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
}

std::vector<std::string> World::gather(const std::string& text) const {
  if (size_ == 1) return {text};
  int width = int(text.size()) + 1;
  MPI_Allreduce(MPI_IN_PLACE, &width, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  std::string all(size_t(width) * size_, '\0');
  text.copy(&all[size_t(width) * rank_], text.size());
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, all.data(), width, MPI_CHAR, MPI_COMM_WORLD);
  std::vector<std::string> texts;
  for (size_t start = 0; start < all.size(); start += width) texts.emplace_back(&all[start]);
  return texts;
}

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
  if (size_ > 1) sleep_until_all_arrive(MPI_COMM_WORLD, [] { return false; });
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
  if (size_ > 1 && !sleep_until_all_arrive(mpi_->failed, [&] { return watch.seconds() > 3; }))
    abort(message, status);
  tell(message);
}

void World::abort(const std::string& message, int status) const {
  alarm(10);  // Writing the message may hang too, and so may MPI
  qestrel::tell(fmt::format("{} (on rank {}, {})", message, rank_, host_name()));
  if (launched()) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace qestrel
