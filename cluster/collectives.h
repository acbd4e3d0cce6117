#pragma once

#include <memory>
#include <span>

#include "cluster/world.h"

struct CUstream_st;

namespace qestrel {

// Sums buffers over the ranks while the caller goes on computing.
// Every rank must start sums of the same sizes in the same order.
class Collectives {
 public:
  virtual ~Collectives() = default;

  // Starts summing `values` in place, once the work issued so far has written them.
  virtual void start_sum(std::span<float> values) = 0;

  // Work issued after this call sees every sum that was started.
  virtual void finish() = 0;
};

// For buffers on the current GPU, which `compute` writes and reads. Only the CUDA build has these.
// The relay goes through main memory and MPI: slower, but ranks may share a GPU.
std::unique_ptr<Collectives> nccl_collectives(const World& world, CUstream_st* compute);
std::unique_ptr<Collectives> relayed_collectives(const World& world, CUstream_st* compute);
std::string nccl_version();

}  // namespace qestrel
