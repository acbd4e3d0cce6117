#include "trainer/hub/pretrained_encoder.h"

#include <algorithm>

#include "shard/normalise.h"
#include "trainer/hub/cache.h"

namespace qestrel {
namespace {

fs::path file_of(const fs::path& init, const char* name) {
  if (is_hub_name(init)) return hub_file(init, name);
  if (!fs::exists(init / name)) {
    throw InputError("{} has no {}; save the model and its tokeniser there with a current save_pretrained",
                     init.string(), name);
  }
  return init / name;
}

ModelConfig config_of(const fs::path& init) try {
  const Json stored = read_json(file_of(init, ModelConfig::kFileName));
  const std::string type = stored.value("model_type", "unnamed");
  if (type != "bert" && type != "xlm-roberta") {
    throw InputError("{} has the architecture {}; Qestrel supports bert and xlm-roberta", init.string(),
                     type);
  }
  const Json supported = {
      {"hidden_act", "gelu"}, {"position_embedding_type", "absolute"}, {"is_decoder", false}};
  for (const auto& [key, value] : supported.items()) {
    if (stored.value(key, value) == value) continue;
    throw InputError("{} has {} {}; Qestrel supports {}", init.string(), key, stored[key].dump(),
                     value.dump());
  }
  const int64_t dim = stored.at("hidden_size");
  ModelConfig config = {.architecture = &kBert,
                        .sizes = {.dim = dim,
                                  .ff = stored.at("intermediate_size"),
                                  .heads = stored.at("num_attention_heads"),
                                  .layers = stored.at("num_hidden_layers"),
                                  .units = std::min<int64_t>(dim, 512)},
                        .vocabulary_size = stored.at("vocab_size"),
                        .normaliser = kNormaliserVersion};
  config.encoder = {.name = is_hub_name(init) ? init : fs::canonical(init).filename(),
                    .positions = stored.at("max_position_embeddings"),
                    .first_position = type == "bert" ? 0 : stored.value("pad_token_id", 1) + 1,
                    .types = stored.at("type_vocab_size"),
                    .epsilon = stored.value("layer_norm_eps", 1e-12)};
  require_sound(config.sizes);
  return config;
} catch (const Json::exception& error) {
  throw InputError("the {} of {} is damaged: {}", ModelConfig::kFileName, init.string(), error.what());
}

}  // namespace

bool PretrainedEncoder::is_named_by(const fs::path& init) {
  if (!fs::exists(init / ModelConfig::kFileName)) return is_hub_name(init);
  const Json stored = read_json(init / ModelConfig::kFileName);
  return stored.is_object() && !stored.contains("format");
}

PretrainedEncoder::PretrainedEncoder(const fs::path& init)
    : config(config_of(init)),
      vocabulary(Vocabulary::load_tokeniser(file_of(init, TokeniserFile::kFileName))),
      weights(file_of(init, ModelConfig::kWeightsName)) {
  config.vocabulary_checksum = vocabulary.checksum();
  config.stored_bytes = size_of_weights(weights);
  require_fitting(config, vocabulary, init);
}

}  // namespace qestrel
