#pragma once

#include "trainer/model/estimator.h"

namespace qestrel {

// What fine-tuning begins from: pretrained predictors, an estimator or a Hugging Face encoder, and for +NMT
// a translator.
struct StartingPoint {
  // `translator` may be empty; an estimator then keeps its own. Throws InputError if the two do not fit.
  static StartingPoint open(const fs::path& init, const fs::path& translator);

  void load_into(Estimator& estimator) const;

  ModelConfig config;  // With the translator among its parts
  Belongings belongings;
  fs::path weights;
};

}  // namespace qestrel
