#pragma once

#include <optional>
#include <vector>

#include "support/stored.h"

namespace qestrel {

// The layout of a run's folder, and the rule that one job at a time may go on with one and the same run.
class RunFolder {
 public:
  static constexpr const char* kFileName = "run.json";
  static constexpr Format kFormat = {"qestrel run", 1};

  // What run.json holds.
  struct Record {
    Json settings;  // What must stay the same for the run to go on
    int64_t steps = 0;
    int64_t steps_per_epoch = 0;
    int64_t starts = 0;
    std::string slurm_job;  // Of the last start, or empty
  };

  explicit RunFolder(fs::path path) : path_(std::move(path)) {}

  const fs::path& path() const { return path_; }
  fs::path log() const { return path_ / "log.jsonl"; }
  fs::path model() const { return path_ / "model"; }
  fs::path checkpoints() const { return path_ / "checkpoints"; }
  fs::path checkpoint(int64_t step) const;
  std::vector<int64_t> checkpoint_steps() const;  // Newest first

  bool exists() const { return fs::exists(path_ / kFileName); }
  Record record() const;
  bool is_claimed() const;  // By a job that is still alive

  // The length of the run that wrote the model, or 0 if there is none yet.
  int64_t finished_steps() const;

  // Whether the run has finished `steps`. Throws InputError if it cannot go on to them with these settings.
  bool has_finished(const Json& settings, int64_t steps) const;

  // Creates the folder if need be, counts a start, and holds the folder's lock from then on.
  // Returns false, and counts nothing, if the run has finished.
  bool claim(Record wanted);

 private:
  fs::path path_;
  std::optional<File> lock_;
};

}  // namespace qestrel
