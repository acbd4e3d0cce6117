#pragma once

#include "trainer/model/estimator.h"
#include "trainer/model/rnn_layers.h"

namespace qestrel {

// The word predictor of Kim and Lee (2016): a GRU encoder, a GRU decoder from each end of the translation,
// maxout, and a softmax of two factors.
class RnnPredictor {
 public:
  RnnPredictor(Parameters& parameters, const ModelConfig& config, double rate_factor);

  // [target tokens, ff]: W_o2 t_j of the paper. Row j does not depend on piece j.
  at::Tensor states(const Batch& batch, const Step& step) const;

  // Equation 4, as a cross-entropy.
  Loss loss(const Batch& batch, const Step& step) const;

  // Equation 7. [target tokens, ff]
  at::Tensor quality_vectors(const Batch& batch, const Step& step) const;

 private:
  RnnPredictor(const Scope& scope, const Sizes& sizes, int64_t table_rows);

  Parameter& source_table_;
  Parameter& target_table_;
  Gru forward_encoder_;
  Gru backward_encoder_;
  AttentiveGru forward_decoder_;
  AttentiveGru backward_decoder_;
  Linear maxout_;
  Parameter& inner_output_;  // W_o2
  Parameter& output_;        // W_o1
};

// The first of the paper's two steps.
class RnnPretraining final : public Model {
 public:
  RnnPretraining(const ModelConfig& config, const Compute& compute);

  std::vector<Term> terms(std::span<const Pair> batch) const override;
  std::vector<Loss> losses(const Slice& slice, const Step& step) const override;

  const RnnPredictor& predictor() const { return predictor_; }

 private:
  RnnPredictor predictor_;
};

// The second: a GRU reads the quality vectors, and a sigmoid over its last state gives the score.
class RnnEstimator final : public Estimator {
 public:
  RnnEstimator(const ModelConfig& config, const Compute& compute, const Objective& objective = {});

 private:
  Reading read(const Slice& slice, const Step& step) const override;

  RnnPredictor predictor_;
  Gru reader_;
};

}  // namespace qestrel
