#include "trainer/model/rnn.h"

#include <ATen/ops/cat.h>

#include <map>

#include "support/hash.h"
#include "trainer/kernels/cross_entropy.h"

namespace qestrel {
namespace {

at::Tensor dropped(const at::Tensor& x, std::string_view site, const Side& side, const Step& step) {
  return drop_out(x, {step, side.dropout_keys, uint32_t(hash_text(site))});
}

Preset rnn_preset(const std::string& name) {
  const auto sizes = [](int64_t units, int64_t embedding, int64_t maxout) {
    return Sizes{.dim = units, .ff = maxout, .heads = 1, .layers = 1, .embedding = embedding, .units = 100};
  };
  const std::map<std::string, Preset> presets = {
      {"tiny", {sizes(128, 128, 128), 2048, 5e-3, 100}},
      {"small", {sizes(256, 256, 256), 4096, 3e-3, 300}},
      {"paper", {sizes(1000, 620, 500), 4096, 1e-3, 300, "adadelta", "constant"}}};
  return presets.at(name);
}

Tuning rnn_tuning(const Sizes& /*sizes*/) { return {"adadelta", 1e-3, 0}; }

}  // namespace

constinit const Architecture kRnn = {.name = "rnn",
                                     .preset = rnn_preset,
                                     .pretraining = make_pretraining<RnnPretraining>,
                                     .tuning = rnn_tuning,
                                     .estimator = make_estimator<RnnEstimator>,
                                     .has_layers = false,
                                     .has_source_states = false};

RnnPredictor::RnnPredictor(Parameters& parameters, const ModelConfig& config, double rate_factor)
    : RnnPredictor({parameters, kPredictorScope}, config.sizes, config.table_rows()) {
  parameters.end_group(rate_factor);
}

RnnPredictor::RnnPredictor(const Scope& scope, const Sizes& sizes, int64_t table_rows)
    : source_table_(scope.declare("source_embedding", {table_rows, sizes.embedding}, {.deviation = 0.3})),
      target_table_(scope.declare("target_embedding", {table_rows, sizes.embedding}, {.deviation = 0.3})),
      forward_encoder_(scope / "forward_encoder", sizes.embedding, sizes.dim),
      backward_encoder_(scope / "backward_encoder", sizes.embedding, sizes.dim),
      forward_decoder_(scope / "forward_decoder", sizes.embedding, sizes.dim),
      backward_decoder_(scope / "backward_decoder", sizes.embedding, sizes.dim),
      maxout_(scope / "maxout", 2 * (3 * sizes.dim + sizes.embedding), 2 * sizes.ff),
      inner_output_(scope.declare("inner_output", {sizes.ff, sizes.ff}, for_inputs(sizes.ff))),
      output_(scope.declare("output", {table_rows, sizes.ff}, for_inputs(sizes.ff))) {}

// The paper lets the backward decoder share the forward one's contexts, but those after position j depend on
// piece j. So each has its own attention, and the backward one reads the mirrored sentence.
at::Tensor RnnPredictor::states(const Batch& batch, const Step& step) const {
  const auto& [source, target] = batch;
  const TimeMajor source_order = time_major(source);
  const at::Tensor x = dropped(lookup(source_table_, source.pieces), "source", source, step);
  const at::Tensor annotations =
      at::cat({forward_encoder_(x, source_order.forward, source_order.step_sizes),
               backward_encoder_(x, source_order.backward, source_order.step_sizes)},
              1);

  const TimeMajor order = time_major(target);
  const at::Tensor before = dropped(lookup(target_table_, target.before), "before", target, step);
  const at::Tensor after = dropped(lookup(target_table_, target.after), "after", target, step);
  const at::Tensor left = forward_decoder_(before, order, annotations, source);
  const at::Tensor right = backward_decoder_(after, order, annotations, source);
  // Equations 6 and 5, with unit k's two candidates in the two halves
  const Tensors halves = maxout_(at::cat({left, permute_rows(right, target.mirror)}, 1)).chunk(2, 1);
  return linear(dropped(halves[0].maximum(halves[1]), "maxout", target, step), inner_output_);
}

Loss RnnPredictor::loss(const Batch& batch, const Step& step) const {
  return cross_entropy(states(batch, step), output_, batch.target.gold, step.term_scale(0));
}

at::Tensor RnnPredictor::quality_vectors(const Batch& batch, const Step& step) const {
  const at::Tensor s = states(batch, step);
  return lookup(output_, batch.target.pieces).mul(s);
}

RnnPretraining::RnnPretraining(const ModelConfig& config, const Compute& compute)
    : Model(config), predictor_(parameters(), config, 1) {
  parameters().allocate(compute);
}

std::vector<Term> RnnPretraining::terms(std::span<const Pair> batch) const {
  Term term = {"loss"};
  for (const Pair& pair : batch) term.count += double(pair.target.size());
  return {term};
}

std::vector<Loss> RnnPretraining::losses(const Slice& slice, const Step& step) const {
  return {predictor_.loss(pack(slice, config().boundary(), device()), step)};
}

RnnEstimator::RnnEstimator(const ModelConfig& config, const Compute& compute, const Objective& objective)
    : Estimator(config, objective),
      predictor_(parameters(), config, objective.predictor_rate),
      reader_({parameters(), "estimator.target"}, config.sizes.ff, config.sizes.units) {
  complete(config.sizes.units, config.sizes.units, compute);
}

// Equation 2.
Estimator::Reading RnnEstimator::read(const Slice& slice, const Step& step) const {
  const Batch batch = pack(slice, config().boundary(), device());
  const TimeMajor order = time_major(batch.target);
  const at::Tensor states = reader_(predictor_.quality_vectors(batch, step), order.forward, order.step_sizes);
  return {states.index_select(0, batch.target.sentences.offsets.slice(0, 1).sub(1)), {states}};
}

}  // namespace qestrel
