#pragma once

#include <string>
#include <vector>

#include "shard/vocabulary.h"
#include "support/stored.h"
#include "trainer/data/label_scale.h"
#include "trainer/model/sizes.h"

namespace qestrel {

// A model's config.json: with its weights and vocabulary, all that is needed to use it.
struct ModelConfig {
  static constexpr const char* kFileName = "config.json";
  static constexpr const char* kWeightsName = "model.safetensors";
  static constexpr Format kFormat = {"qestrel model", 1};

  std::string architecture = "bidirectional";
  bool estimator = false;  // Fine-tuned, so it can score
  Sizes sizes;
  std::vector<std::string> languages;
  int64_t vocabulary_size = 0;
  std::string vocabulary_checksum;
  int normaliser = 0;
  LabelScale labels;
  int64_t steps = 0;  // The length of the run that made it
  std::string weights_checksum;

  // The id that stands before and after a sentence, and the rows of the tables that must hold it.
  int32_t boundary() const { return int32_t(vocabulary_size); }
  int64_t table_rows() const { return (vocabulary_size + 64) / 64 * 64; }

  void write(const fs::path& folder) const;
};

// A finished model on disk.
struct StoredModel {
  // `path` is a model's folder, or that of the run that made it.
  explicit StoredModel(const fs::path& path);

  fs::path verified_weights() const;

  fs::path folder;
  ModelConfig config;
  Vocabulary vocabulary;
};

// Throws InputError if no model can have these sizes.
void require_sound(const Sizes& sizes);

}  // namespace qestrel
