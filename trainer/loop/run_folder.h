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

  explicit RunFolder(fs::path path) : path_(std::move(path)) {}

  const fs::path& path() const { return path_; }
  fs::path log() const { return path_ / "log.jsonl"; }
  fs::path model() const { return path_ / "model"; }
  fs::path checkpoint(int64_t step) const;
  std::vector<int64_t> checkpoint_steps() const;  // Newest first

  bool exists() const { return fs::exists(path_ / kFileName); }
  Json read() const { return read_stored(path_ / kFileName, kFormat); }

  // The length of the run that wrote the model, or 0 if there is none yet.
  int64_t finished_steps() const;

  // Creates the folder, or checks that it was begun with these settings. Holds its lock from then on.
  void claim(const Json& settings, int64_t steps);

 private:
  fs::path path_;
  std::optional<File> lock_;
};

}  // namespace qestrel
