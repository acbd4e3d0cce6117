#include "cluster/ranks.h"

#include <mpi.h>

#include <array>
#include <stdexcept>

#include "cluster/mpi/collectives.h"
#include "cluster/mpi/wait.h"

namespace qestrel {
namespace {

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &granted);
    if (granted < MPI_THREAD_MULTIPLE) throw std::runtime_error("this MPI lacks MPI_THREAD_MULTIPLE");
    MPI_Comm_dup(MPI_COMM_WORLD, &failed_);
    MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place_.size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place_.rank, MPI_INFO_NULL, &node_);
    MPI_Comm_rank(node_, &place_.local_rank);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override { MPI_Finalize(); }

  Place place() const override { return place_; }

  void sum(std::span<double> values) const override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), int(values.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  void sum_on_node(std::span<int> values) const override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), int(values.size()), MPI_INT, MPI_SUM, node_);
  }

  void broadcast(std::string& bytes) const override {
    int length = int(bytes.size());
    MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
    bytes.resize(length);
    MPI_Bcast(bytes.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
  }

  std::vector<std::string> gather(const std::string& text) const override {
    int width = int(text.size()) + 1;
    MPI_Allreduce(MPI_IN_PLACE, &width, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    std::string all(size_t(width) * place_.size, '\0');
    text.copy(&all[size_t(width) * place_.rank], text.size());
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, all.data(), width, MPI_CHAR, MPI_COMM_WORLD);
    std::vector<std::string> texts;
    for (size_t start = 0; start < all.size(); start += width) texts.emplace_back(&all[start]);
    return texts;
  }

  std::unique_ptr<Collectives> collectives() const override { return mpi_collectives(); }

  void meet() const override {
    sleep_until_all_arrive(MPI_COMM_WORLD, [] { return false; });
  }

  bool meet_after_failure(const std::function<bool()>& give_up) const override {
    return sleep_until_all_arrive(failed_, give_up);
  }

  void abort(int status) const override { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  Place place_;
  MPI_Comm node_ = MPI_COMM_NULL;
  MPI_Comm failed_ = MPI_COMM_NULL;
};

std::unique_ptr<Ranks> start() { return std::make_unique<MpiRanks>(); }

std::string version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string whole = text.data();
  return whole.substr(0, whole.find_first_of(",\n"));
}

}  // namespace

extern "C" const MpiModule qestrel_mpi_module = {start, version};  // NOLINT(readability-identifier-naming)

}  // namespace qestrel
