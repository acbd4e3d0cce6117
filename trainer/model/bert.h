#pragma once

#include "trainer/data/joined_pairs.h"
#include "trainer/model/estimator.h"
#include "trainer/model/transformer.h"

namespace qestrel {

// The BERT-based QE model of Hou et al. (2019): a BiLSTM reads the encoder's last layer over the pair,
// and a sigmoid over its mean gives the score. XLM-RoBERTa differs from BERT only in where positions start.
class BertEstimator final : public Estimator {
 public:
  BertEstimator(const ModelConfig& config, std::vector<PairPart> pair_pattern, const Compute& compute,
                const Objective& objective = {});

  // Fills every weight of the encoder from a Hugging Face checkpoint, or throws InputError.
  void load_pretrained(const fs::path& path) override;

  JoinedPairs joined(const Slice& slice) const;
  at::Tensor last_layer(const JoinedPairs& input, const Step& step) const;  // [tokens, dim]

 private:
  Reading read(const Slice& slice, const Step& step) const override;

  std::vector<PairPart> pair_pattern_;
  Parameter& pieces_;
  Parameter& positions_;
  Parameter& types_;
  Transformer layers_;
  std::unique_ptr<BiLstm> reader_;
};

}  // namespace qestrel
