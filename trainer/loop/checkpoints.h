#pragma once

#include <map>
#include <string>

#include "cluster/world.h"
#include "trainer/loop/run_folder.h"
#include "trainer/loop/state.h"
#include "trainer/model/parameters.h"

namespace qestrel {

// A checkpoint is a folder with state.json and a safetensors file for each flat buffer.
class Checkpoints {
 public:
  using Buffers = std::map<std::string, at::Tensor>;

  Checkpoints(const RunFolder& run, const Parameters& parameters, Buffers buffers, const World& world)
      : run_(run), parameters_(parameters), buffers_(std::move(buffers)), world_(world) {}

  // No rank returns before the checkpoint is on disk. Older ones but the last few are then removed.
  void save(RunState state) const;

  // Fills the buffers from the newest whole checkpoint. Without one, the state is that of step 0.
  RunState restore() const;

 private:
  RunState verified_state(int64_t step) const;

  const RunFolder& run_;
  const Parameters& parameters_;
  Buffers buffers_;
  const World& world_;
};

}  // namespace qestrel
