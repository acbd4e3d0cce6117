#pragma once

#include <string>
#include <vector>

#include "eval/label_scale.h"
#include "shard/vocabulary.h"
#include "support/stored.h"
#include "support/tags.h"
#include "trainer/model/architecture.h"

namespace qestrel {

// What a BERT has beside its Sizes.
struct EncoderConfig {
  std::string name;            // Where its weights came from
  int64_t positions = 0;       // The rows of its position table,
  int64_t first_position = 0;  // and that of a sequence's first piece
  int64_t types = 0;           // The rows of its token-type table
  double epsilon = 0;          // Of its layer norms
};

// A whole model in a folder within another's: the translator of +NMT, or a member of an ensemble.
struct ModelPart {
  std::string folder;
  std::string checksum;  // Its weights_checksum
  double weight = 1;     // In the ensemble
  ByKind<double> tag_weights = {};
  double tag_share = 0;  // The part of `weight` that goes to its share of BAD words, not to its score
};

// A model's config.json: with its weights, vocabulary and parts, all that is needed to use it.
struct ModelConfig {
  static constexpr const char* kFileName = "config.json";
  static constexpr const char* kWeightsName = "model.safetensors";
  static constexpr const char* kInt8Name = "int8.json";
  static constexpr Format kFormat = {"qestrel model", 3};

  const Architecture* architecture = &kBidirectional;
  bool estimator = false;  // Fine-tuned, so it can score
  Sizes sizes;
  std::vector<std::string> languages;  // Empty if unknown
  int64_t vocabulary_size = 0;
  std::string vocabulary_checksum;
  int normaliser = 0;
  LabelScale labels;
  ByKind<bool> tags = {
      true};          // The kinds that it has learned. A model that lists none may have learned words
  int64_t steps = 0;  // The length of the run that made it
  std::string weights_checksum;
  EncoderConfig encoder;
  std::vector<ModelPart> parts;
  int64_t stored_bytes = 0;  // Of the weights that these sizes came with, if any; not itself stored

  // The id that stands before and after a sentence, and the rows of the tables that must hold it.
  int32_t boundary() const { return int32_t(vocabulary_size); }
  int64_t table_rows() const { return (vocabulary_size + 64) / 64 * 64; }

  static ModelConfig read(const fs::path& folder);
  void write(const fs::path& folder) const;
};

// Throws InputError if no model can have these sizes.
void require_sound(const Sizes& sizes);

// Throws InputError if the vocabulary gives ids that the model's tables lack.
void require_fitting(const ModelConfig& config, const Vocabulary& vocabulary, const fs::path& origin);

}  // namespace qestrel
