#pragma once

#include "support/stored.h"
#include "trainer/model/estimator.h"

namespace qestrel {

// Call this once an estimator with fixed weights has them.
void prepare_int8(Estimator& estimator);

// What int8 does to one estimator's scores. Some encoders bear it and some do not, so each is tried.
struct Int8Trial {
  int64_t pairs = 0;
  double agreement = 0;       // Pearson's r between the scores in int8 and in the training's precision
  double pearson_change = 0;  // Of r against the labels

  // On up to 1,000 of the pairs, which `trained` has given `scores`. All ranks call it together.
  static Int8Trial run(Estimator& trained, const Vocabulary& vocabulary, std::span<const Pair> dev,
                       const std::vector<double>& scores, const World& world);

  // A model that was never tried, such as a checkpoint, has not passed.
  static Int8Trial of(const StoredModel& model);
  void write(const fs::path& model_folder) const;

  // On a small set r may stay by chance. With this agreement it stays on other sets too.
  bool passed() const { return agreement >= 0.999 && std::abs(pearson_change) < 0.003; }
};

}  // namespace qestrel
