#include "trainer/model/translator.h"

#include "trainer/kernels/cross_entropy.h"

namespace qestrel {

constinit const Architecture kTranslator = {"translator", transformer_preset, make_pretraining<Translator>};

Translator::Translator(const ModelConfig& config, const Compute& compute)
    : RepeatableModel(config),
      embed_({parameters(), "translator"}, config.table_rows(), config.sizes.dim),
      encoder_({parameters(), "translator.encoder"}, config.sizes, Transformer::Role::kEncoder),
      decoder_({parameters(), "translator.decoder"}, config.sizes, Transformer::Role::kDecoder) {
  parameters().end_group(1);
  parameters().allocate(compute);
}

at::Tensor Translator::encode(const Side& source, const Step& step) const {
  return encoder_(embed_(source.pieces, source.position, source.sentences.longest), source, step);
}

std::vector<Term> Translator::terms(std::span<const Pair> batch) const {
  Term term = {"loss"};
  for (const Pair& pair : batch) term.count += double(pair.target.size() + 1);
  return {term};
}

Batch Translator::batch_of(const Slice& slice, Rounding rounding) const {
  std::vector<Pair> ended(slice.pairs.begin(), slice.pairs.end());
  for (Pair& pair : ended) pair.target.push_back(config().boundary());
  return pack({ended, slice.first}, config().boundary(), device(), rounding);
}

std::vector<Loss> Translator::losses_of(const Batch& batch, const Step& step) const {
  const auto& [source, target] = batch;
  const Memory memory = {encode(source, step), &source};
  const at::Tensor states =
      decoder_(embed_(target.before, target.position, target.sentences.longest), target, step, memory);
  return {cross_entropy(states, embed_.table(), target.gold, step.term_scale(0))};
}

DecoderCache Translator::begin(const std::vector<Pieces>& sources) const {
  const Side source = pack_sentences(sources, 0, config().boundary(), device());
  return decoder_.begin_decoding({encode(source, {}), &source});
}

at::Tensor Translator::next(const Pieces& last_pieces, DecoderCache& cache) const {
  const at::Tensor pieces = upload_ints(last_pieces, device());
  const at::Tensor embedded =
      embed_(pieces, pieces.new_full(pieces.sizes(), cache.steps()), cache.steps() + 1);
  return linear(decoder_.decode(embedded, cache), embed_.table());
}

}  // namespace qestrel
