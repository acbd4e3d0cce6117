#pragma once

#include <optional>
#include <vector>

#include "support/progress.h"
#include "trainer/loop/state.h"
#include "trainer/loop/tensorboard.h"
#include "trainer/loop/updater.h"
#include "trainer/stored/run_folder.h"

namespace qestrel {

// Keeps a run's accounts in its RunState, and reports them: to log.jsonl, to TensorBoard, and to standard
// error as a progress bar or as lines. Only the root rank writes.
class Journal {
 public:
  // Drops the log's lines from after the state's step.
  Journal(const RunFolder& run, RunState& state, int64_t steps, int64_t steps_per_epoch, bool is_root);

  void add(Outcome outcome);

  // Waits for the steps taken so far, enters them in the state, and stops the training clock until
  // the next begin_step(). Throws if their gradients have stopped being finite.
  void settle();
  void begin_step();

  bool last_step_was_skipped() const { return skipped_ > 0; }

  // After settle(). `validation` holds figures from the dev set, if there are new ones.
  void write_line(const Json& validation);

 private:
  void enter(const Outcome& outcome, int64_t step);

  RunState& state_;
  int64_t steps_;
  int64_t steps_per_epoch_;
  std::optional<File> log_;
  std::optional<EventFile> events_;
  ProgressBar bar_;
  std::optional<Stopwatch> clock_;
  std::vector<Outcome> waiting_;
  int skipped_ = 0;  // In a row
  double rate_ = 0;
  double norm_ = 0;
  int64_t logged_tokens_;
  double logged_seconds_;
};

}  // namespace qestrel
