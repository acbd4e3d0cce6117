#pragma once

#include "trainer/model/model.h"
#include "trainer/model/transformer.h"

namespace qestrel {

// An ordinary transformer from source to target. One table embeds both sides and is the output matrix.
// The boundary marker starts the decoder, and ends a translation.
class Translator final : public RepeatableModel {
 public:
  Translator(const ModelConfig& config, const Compute& compute);

  std::vector<Term> terms(std::span<const Pair> batch) const override;
  Batch batch_of(const Slice& slice, Rounding rounding) const override;
  std::vector<Loss> losses_of(const Batch& batch, const Step& step) const override;

  DecoderCache begin(const std::vector<Pieces>& sources) const;

  // Takes each hypothesis's last piece, and returns the logits of its next one: [hypotheses, table rows]
  at::Tensor next(const Pieces& last_pieces, DecoderCache& cache) const;

 private:
  at::Tensor encode(const Side& source, const Step& step) const;

  Embedding embed_;
  Transformer encoder_;
  Transformer decoder_;
};

}  // namespace qestrel
