#pragma once

#include <span>
#include <string>
#include <vector>

#include "trainer/data/batch.h"
#include "trainer/kernels/differentiable.h"
#include "trainer/kernels/step.h"
#include "trainer/model/parameters.h"
#include "trainer/stored/stored_model.h"

namespace qestrel {

// A term of the loss is weight * (its sum over the whole batch) / count.
struct Term {
  std::string name;  // In the log, where terms of one name are pooled
  double count = 0;
  double weight = 1;
};

// What goes into a model's folder beside its weights and configuration.
struct Belongings {
  Vocabulary vocabulary;
  std::vector<StoredModel> parts;  // One for each of ModelConfig::parts
};

// What the training loop needs of a model.
class Model {
 public:
  explicit Model(ModelConfig config) : config_(std::move(config)), parameters_(config_.stored_bytes) {}
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  // The terms of a whole batch. Which terms there are does not depend on the batch.
  virtual std::vector<Term> terms(std::span<const Pair> batch) const = 0;

  // Each term's sum over a slice of the batch, which may be empty.
  virtual std::vector<Loss> losses(const Slice& slice, const Step& step) const = 0;

  // How many source plus target pieces fit in one forward and backward pass on this device.
  int64_t pass_tokens() const;

  // Fills a model's folder, with `weights` as the flat buffer, and returns their checksum.
  std::string write(const fs::path& folder, const at::Tensor& weights, const Belongings& belongings,
                    int64_t steps) const;

  const ModelConfig& config() const { return config_; }
  Parameters& parameters() { return parameters_; }
  at::Device device() const { return parameters_.how().device; }

 private:
  ModelConfig config_;
  Parameters parameters_;
};

// A model whose kernels depend only on the shapes of a batch, so that their launches can be replayed.
class RepeatableModel : public Model {
 public:
  using Model::Model;

  virtual Batch batch_of(const Slice& slice, Rounding rounding) const = 0;
  virtual std::vector<Loss> losses_of(const Batch& batch, const Step& step) const = 0;

  std::vector<Loss> losses(const Slice& slice, const Step& step) const final {
    return losses_of(batch_of(slice, Rounding::kFine), step);
  }
};

}  // namespace qestrel
