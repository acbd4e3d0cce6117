#pragma once

#include <mpi.h>

#include <chrono>
#include <thread>

namespace qestrel {

// Waits until every rank has called this, or until `give_up()`; returns whether they all did.
// MPI's own waits spin, which takes the core from the threads and ranks that still have work.
template <class Predicate>
bool sleep_until_all_arrive(MPI_Comm ranks, const Predicate& give_up) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(ranks, &request);
  for (int arrived = 0, tries = 0;; ++tries) {
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    if (arrived != 0) return true;
    if (give_up()) return false;
    tries = std::min(tries, 2000);
    if (tries >= 10) std::this_thread::sleep_for(std::chrono::microseconds(5 * tries));
  }
}

}  // namespace qestrel
