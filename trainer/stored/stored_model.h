#pragma once

#include "eval/calibration.h"
#include "trainer/stored/config.h"

namespace qestrel {

// A finished model on disk.
struct StoredModel {
  // `path` is a model's folder, or that of the run that made it.
  explicit StoredModel(const fs::path& path);

  // Each throws InputError if its files are not those that the model was made with.
  Vocabulary vocabulary() const;
  fs::path verified_weights() const;
  std::vector<StoredModel> parts() const;
  void verify() const;  // All of them

  // A checkpoint has none. Asking for it then throws InputError, which says how to get one.
  bool is_calibrated() const { return fs::exists(folder / Calibration::kFileName); }
  Calibration calibration() const;

  // Throws InputError, which says what the model is instead.
  void require_estimator() const;
  void require_translator() const;

  // Copies the model and its parts, and nothing else that lies in its folder.
  void copy_to(const fs::path& target) const;

  fs::path folder;
  ModelConfig config;
};

int64_t size_of_weights(const fs::path& file);  // Throws InputError if it is missing

}  // namespace qestrel
