#include "trainer/model/bert.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

namespace qestrel {
namespace {

constexpr std::string_view kScope = "encoder.";
constexpr std::string_view kFirstWeight = "embeddings.word_embeddings.weight";

// Hugging Face's name for one of our weights, less the scope. It keeps the three parts of qkv apart.
std::string stored_name(std::string name) {
  static constexpr auto kParts =
      std::to_array<std::pair<const char*, const char*>>({{".self.output", ".attention.output.dense"},
                                                          {".self.norm", ".attention.output.LayerNorm"},
                                                          {".self.qkv", ".attention.self.qkv"},
                                                          {".feed.up", ".intermediate.dense"},
                                                          {".feed.down", ".output.dense"},
                                                          {".feed.norm", ".output.LayerNorm"},
                                                          {".gain", ".weight"}});
  for (const auto& [ours, theirs] : kParts) boost::replace_first(name, ours, theirs);
  if (name.starts_with("norm.")) return "embeddings.LayerNorm" + name.substr(4);
  return name.ends_with("_embeddings") ? "embeddings." + name + ".weight" : "encoder.layer." + name;
}

// A checkpoint with a task's head puts "bert." or "roberta." before each name, and one that was converted
// from TensorFlow calls a norm's weights gamma and beta.
void adapt_names(NamedTensors& tensors, const std::vector<std::string>& stored) {
  const auto first =
      std::ranges::find_if(stored, [](const auto& name) { return name.ends_with(kFirstWeight); });
  const std::string prefix =
      first == stored.end() ? "" : first->substr(0, first->size() - kFirstWeight.size());
  const bool greek = std::ranges::any_of(
      stored, [](const auto& name) { return name.ends_with("embeddings.LayerNorm.gamma"); });
  for (auto& [name, tensor] : tensors) {
    name.insert(0, prefix);
    if (!greek) continue;
    boost::replace_first(name, "LayerNorm.weight", "LayerNorm.gamma");
    boost::replace_first(name, "LayerNorm.bias", "LayerNorm.beta");
  }
}

Parameter& declare_table(Parameters& parameters, const std::string& kind, int64_t rows, int64_t dim) {
  return parameters.declare(fmt::format("{}{}_embeddings", kScope, kind), {rows, dim}, {.deviation = 0.02});
}

Tuning bert_tuning(const Sizes& sizes) { return {"adam", 8e-4, 0.1, sizes.layers / 3}; }

std::unique_ptr<Estimator> make_bert(const ModelConfig& config, const Vocabulary& vocabulary,
                                     const Compute& compute, const Objective& objective) {
  return std::make_unique<BertEstimator>(config, vocabulary.pair_pattern(), compute, objective);
}

}  // namespace

constinit const Architecture kBert = {.name = "bert", .tuning = bert_tuning, .estimator = make_bert};

// The tables are always frozen. A QE set holds few of their rows, and they are half of all the weights.
BertEstimator::BertEstimator(const ModelConfig& config, std::vector<PairPart> pair_pattern,
                             const Compute& compute, const Objective& objective)
    : Estimator(config, objective),
      pair_pattern_(std::move(pair_pattern)),
      pieces_(declare_table(parameters(), "word", config.vocabulary_size, config.sizes.dim)),
      positions_(declare_table(parameters(), "position", config.encoder.positions, config.sizes.dim)),
      types_(declare_table(parameters(), "token_type", config.encoder.types, config.sizes.dim)),
      layers_({parameters(), "encoder"}, config.sizes, Transformer::Role::kEncoder,
              {.post_norm = true,
               .gelu = true,
               .epsilon = float(config.encoder.epsilon),
               .frozen_layers = objective.frozen_layers}) {
  parameters().end_group(objective.predictor_rate);
  reader_ =
      std::make_unique<BiLstm>(Scope{parameters(), "estimator.pair"}, config.sizes.dim, config.sizes.units);
  complete(2 * config.sizes.units, 2 * config.sizes.units, compute);
}

void BertEstimator::load_pretrained(const fs::path& path) {
  NamedTensors tensors;
  for (const auto& [ours, tensor] : parameters().named(parameters().values())) {
    if (!ours.starts_with(kScope)) continue;
    const std::string name = stored_name(ours.substr(kScope.size()));
    if (!name.contains("qkv")) {
      tensors.emplace_back(name, tensor);
      continue;
    }
    for (size_t i = 0; const char* part : {"query", "key", "value"})
      tensors.emplace_back(boost::replace_first_copy(name, "qkv", part), tensor.chunk(3)[i++]);
  }
  adapt_names(tensors, Safetensors(path).names());
  read_safetensors(path, tensors);
  parameters().assign(parameters().values());
}

JoinedPairs BertEstimator::joined(const Slice& slice) const {
  return join(slice, pair_pattern_, config().encoder.positions - config().encoder.first_position, device());
}

at::Tensor BertEstimator::last_layer(const JoinedPairs& input, const Step& step) const {
  const at::Tensor embedded =
      lookup(pieces_, input.windows.pieces)
          .add(lookup(types_, input.types))
          .add(lookup(positions_, input.windows.position.add(config().encoder.first_position)));
  return layers_(embedded, input.windows, step);
}

Estimator::Reading BertEstimator::read(const Slice& slice, const Step& step) const {
  const JoinedPairs input = joined(slice);
  const at::Tensor states = (*reader_)(last_layer(input, step), input.pairs);
  return {sentence_means(states, input.pairs),
          {states.index_select(0, input.target_rows),
           config().tags[kSourceWords] ? states.index_select(0, input.source_rows) : at::Tensor()}};
}

}  // namespace qestrel
