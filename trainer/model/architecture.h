#pragma once

#include <memory>
#include <span>
#include <string>

#include "trainer/model/objective.h"
#include "trainer/model/sizes.h"

namespace qestrel {

class Estimator;
class Model;
class Vocabulary;
struct Compute;
struct ModelConfig;

// What pretraining takes for the options that were not given.
struct Preset {
  Sizes sizes;
  int64_t batch_tokens;
  double rate;  // For Adam
  int64_t warmup;
  std::string optimiser = "adam";
  std::string schedule = "inverse-sqrt";
};

// The same for fine-tuning.
struct Tuning {
  std::string optimiser;
  double rate;  // For Adam
  double predictor_rate;
  int64_t frozen_layers = 0;
};

// All that the commands know of a kind of model.
struct Architecture {
  std::string_view name;  // In config.json, and for pretrain's --model

  // Null, if it does not learn from parallel text.
  Preset (*preset)(const std::string& name) = nullptr;  // tiny, small or paper
  std::unique_ptr<Model> (*pretraining)(const ModelConfig&, const Compute&) = nullptr;

  // Null, if it is not fine-tuned.
  Tuning (*tuning)(const Sizes&) = nullptr;
  std::unique_ptr<Estimator> (*estimator)(const ModelConfig&, const Vocabulary&, const Compute&,
                                          const Objective&) = nullptr;

  bool has_layers = true;         // And heads, which the user may choose
  bool has_source_states = true;  // So it can tag source words
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ARCHITECTURE(constant) extern const Architecture constant;
#include "trainer/model/architectures.inc"
#undef ARCHITECTURE

std::span<const Architecture* const> architectures();
const Architecture& architecture_named(std::string_view name);  // Throws InputError if there is none

// For `pretraining` and `estimator`, of a model whose constructor takes just these.
template <class T>
std::unique_ptr<Model> make_pretraining(const ModelConfig& config, const Compute& compute) {
  return std::make_unique<T>(config, compute);
}

template <class T>
std::unique_ptr<Estimator> make_estimator(const ModelConfig& config, const Vocabulary& /*vocabulary*/,
                                          const Compute& compute, const Objective& objective) {
  return std::make_unique<T>(config, compute, objective);
}

}  // namespace qestrel
