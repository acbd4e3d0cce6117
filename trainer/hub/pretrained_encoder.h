#pragma once

#include "trainer/stored/stored_model.h"

namespace qestrel {

// A BERT or XLM-RoBERTa as Hugging Face stores it.
class PretrainedEncoder {
 public:
  // Whether `init` names one, and not a model of Qestrel's.
  static bool is_named_by(const fs::path& init);

  // `init` is a folder, or a model's name: that is downloaded unless it is in the cache.
  // Throws InputError for another architecture before any weights are downloaded.
  explicit PretrainedEncoder(const fs::path& init);

  ModelConfig config;  // Of an estimator on this encoder
  Vocabulary vocabulary;
  fs::path weights;
};

}  // namespace qestrel
