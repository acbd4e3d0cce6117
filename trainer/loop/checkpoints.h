#pragma once

#include <future>
#include <map>
#include <string>

#include "cluster/world.h"
#include "trainer/loop/state.h"
#include "trainer/model/model.h"
#include "trainer/stored/run_folder.h"

namespace qestrel {

// A checkpoint is a model's folder that also has state.json, and a safetensors file for each further
// flat buffer. The root writes it. The last few are kept, and the one that is best on dev.
class Checkpoints {
 public:
  using Buffers = std::map<std::string, at::Tensor>;

  // `buffers` are those beside the model's weights.
  Checkpoints(const RunFolder& run, Model& model, const Belongings& belongings, Buffers buffers,
              const World& world);

  // No rank returns before the checkpoint is on disk.
  void save(const RunState& state);

  // Returns as soon as the buffers are copied; a thread writes the copy.
  void start_saving(const RunState& state);

  // Of that thread, on the root. When it has ended, wait() throws its error, if any, on all ranks.
  bool is_saving() const { return saving_.valid(); }
  bool saving_has_ended() const;
  void wait();

  // Fills the weights and buffers from the newest whole checkpoint. Without one, the state is that of step 0.
  RunState restore() const;

 private:
  void write(RunState state, const Buffers& buffers) const;
  void prune(const RunState& state) const;
  RunState verified_state(int64_t step) const;

  const RunFolder& run_;
  Model& model_;
  const Belongings& belongings_;
  Buffers buffers_;
  const World& world_;
  Buffers copies_;  // In main memory
  std::future<void> saving_;
};

}  // namespace qestrel
