#include "trainer/stored/config.h"

#include <algorithm>

namespace qestrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Sizes, dim, ff, heads, layers, embedding, units)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LabelScale, low, high, higher_is_better)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EncoderConfig, name, positions, first_position, types, epsilon)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ModelPart, folder, checksum, weight, tag_weights, tag_share)

namespace {

// The fields that every model has.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelConfig, estimator, sizes, languages, vocabulary_size,
                                   vocabulary_checksum, normaliser, labels, steps, weights_checksum)

}  // namespace

ModelConfig ModelConfig::read(const fs::path& folder) try {
  const Json stored = read_stored(folder / kFileName, kFormat);
  ModelConfig config;
  from_json(stored, config);
  config.architecture = &architecture_named(stored.at("architecture").get<std::string>());
  if (config.architecture == &kBert) stored.at("encoder").get_to(config.encoder);
  if (stored.contains("parts")) stored["parts"].get_to(config.parts);
  if (config.architecture == &kEnsemble) config.tags = {};
  if (stored.contains("tags")) {
    for (const TagKind kind : kTagKinds) stored["tags"].at(kTagKindNames[kind]).get_to(config.tags[kind]);
  }
  if (!config.architecture->has_source_states) config.tags[kSourceWords] = false;
  return config;
} catch (const Json::exception& error) {
  throw InputError("{} is damaged: {}", (folder / kFileName).string(), error.what());
}

void ModelConfig::write(const fs::path& folder) const {
  Json fields = {{"architecture", architecture->name}};
  to_json(fields, *this);
  if (architecture == &kBert) fields["encoder"] = encoder;
  for (const TagKind kind : kTagKinds) {
    if (estimator) fields["tags"][kTagKindNames[kind]] = tags[kind];
  }
  if (!parts.empty()) fields["parts"] = parts;
  write_stored(folder / kFileName, kFormat, fields);
}

// A pretrained encoder's table may have rows to spare.
void require_fitting(const ModelConfig& config, const Vocabulary& vocabulary, const fs::path& origin) {
  const bool bert = config.architecture == &kBert;
  if (bert ? config.vocabulary_size < vocabulary.size() : config.vocabulary_size != vocabulary.size()) {
    throw InputError("{}: {} and the vocabulary differ in size", origin.string(), ModelConfig::kFileName);
  }
  const auto fits = [&](const PairPart& part) {
    return part.piece >= 0 && part.piece < config.vocabulary_size && part.type >= 0 &&
           part.type < config.encoder.types;
  };
  const int64_t window = config.encoder.positions - config.encoder.first_position;
  const std::vector<PairPart>& pattern = vocabulary.pair_pattern();
  if (bert && (config.encoder.first_position < 0 || window < std::ssize(pattern) ||
               !std::ranges::all_of(pattern, fits))) {
    throw InputError("{}: the tokeniser joins a pair in a way that the encoder's tables cannot hold",
                     origin.string());
  }
}

void require_sound(const Sizes& sizes) {
  const auto [dim, ff, heads, layers, embedding, units] = sizes;
  if (std::min(embedding, units) < 0 || std::max(embedding, units) > 16384 || embedding % 4 != 0 ||
      units % 4 != 0)
    throw InputError("--embedding and the estimator's units must be multiples of 4, up to 16384");
  if (std::min({dim, ff, heads, layers}) < 1 || dim > 16384 || ff > 65536 || layers > 256) {
    throw InputError("--dim may be 1 to 16384, --ff 1 to 65536 and --layers 1 to 256");
  }
  if (dim % 4 != 0 || ff % 4 != 0)
    throw InputError("--dim ({}) and --ff ({}) must be multiples of 4", dim, ff);
  if (dim % heads != 0) throw InputError("--dim ({}) must be a multiple of --heads ({})", dim, heads);
}

}  // namespace qestrel
