#include "trainer/model/config.h"

#include <algorithm>
#include <array>

namespace qestrel {

void to_json(Json& json, Architecture architecture) { json = name_of(architecture); }
void from_json(const Json& json, Architecture& architecture) {
  architecture = architecture_named(json.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Sizes, dim, ff, heads, layers, embedding, units)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LabelScale, low, high, higher_is_better)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EncoderConfig, name, positions, first_position, types, epsilon)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ModelPart, folder, checksum, weight, tag_weights)

namespace {

constexpr std::array kArchitectures = {"bidirectional", "rnn", "translator", "bert", "ensemble"};

// The fields that every model has.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelConfig, architecture, estimator, sizes, languages, vocabulary_size,
                                   vocabulary_checksum, normaliser, labels, steps, weights_checksum)

ModelConfig read_config(const fs::path& path) try {
  const Json stored = read_stored(path, ModelConfig::kFormat);
  ModelConfig config;
  from_json(stored, config);
  if (config.architecture == Architecture::kBert) stored.at("encoder").get_to(config.encoder);
  if (stored.contains("parts")) stored["parts"].get_to(config.parts);
  if (config.architecture == Architecture::kEnsemble) config.tags = {};
  if (stored.contains("tags")) {
    for (const TagKind kind : kTagKinds) stored["tags"].at(kTagKindNames[kind]).get_to(config.tags[kind]);
  }
  if (config.architecture == Architecture::kRnn) config.tags[kSourceWords] = false;
  return config;
} catch (const Json::exception& error) {
  throw InputError("{} is damaged: {}", path.string(), error.what());
}

const char* vocabulary_name(const ModelConfig& config) {
  return config.architecture == Architecture::kBert ? TokeniserFile::kFileName : Vocabulary::kFileName;
}

// A run that is being made longer still holds the model of the shorter one.
bool has_its_model(const fs::path& run) {
  const auto steps = [](const fs::path& path) {
    const Json stored = fs::exists(path) ? read_json(path) : Json();
    return stored.is_object() ? stored.value("steps", Json()) : Json();
  };
  const fs::path config = run / "model" / ModelConfig::kFileName;
  if (!fs::exists(config)) return false;
  const Json wanted = steps(run / "run.json");
  const Json trained = steps(config);
  return wanted.is_null() || trained.is_null() || wanted == trained;
}

fs::path model_folder(const fs::path& path) {
  if (fs::exists(path / ModelConfig::kFileName)) return path;
  if (has_its_model(path)) return path / "model";
  if (fs::exists(path / "checkpoints")) {
    throw InputError(
        "the run {} has not finished; give its command again to go on, or name one of its checkpoints",
        path.string());
  }
  throw InputError("{} is not a model or a finished run: it has no {}", path.string(),
                   ModelConfig::kFileName);
}

}  // namespace

std::string name_of(Architecture architecture) { return kArchitectures.at(size_t(architecture)); }

Architecture architecture_named(std::string_view name) {
  const auto* found = std::ranges::find(kArchitectures, name);
  if (found == kArchitectures.end())
    throw InputError("this is a {} model, which this Qestrel does not know", name);
  return Architecture(found - kArchitectures.begin());
}

// A bi-directional model needs nothing of version 2, so releases that know only version 1 can read it.
void ModelConfig::write(const fs::path& folder) const {
  Json fields;
  to_json(fields, *this);
  if (sizes.embedding == 0) fields["sizes"].erase("embedding");
  if (sizes.units == 0) fields["sizes"].erase("units");
  if (architecture == Architecture::kBert) fields["encoder"] = encoder;
  for (const TagKind kind : kTagKinds) {
    if (estimator) fields["tags"][kTagKindNames[kind]] = tags[kind];
  }
  if (!parts.empty()) fields["parts"] = parts;
  const int version = architecture == Architecture::kBidirectional ? 1 : kFormat.version;
  write_stored(folder / kFileName, {kFormat.name, version}, fields);
}

StoredModel::StoredModel(const fs::path& path)
    : folder(model_folder(path)), config(read_config(folder / ModelConfig::kFileName)) {
  if (config.architecture == Architecture::kEnsemble) return;
  require_sound(config.sizes);
  config.stored_bytes = size_of_weights(folder / ModelConfig::kWeightsName);
}

Vocabulary StoredModel::vocabulary() const {
  Vocabulary vocabulary =
      Vocabulary::load_stored(folder, config.vocabulary_checksum, config.normaliser, vocabulary_name(config));
  require_fitting(config, vocabulary, folder);
  return vocabulary;
}

fs::path StoredModel::verified_weights() const {
  fs::path path = folder / ModelConfig::kWeightsName;
  require_checksum(path, config.weights_checksum);
  return path;
}

std::vector<StoredModel> StoredModel::parts() const {
  std::vector<StoredModel> parts;
  for (const ModelPart& part : config.parts) {
    if (part.folder.empty() || part.folder.starts_with('.') || part.folder.find('/') != std::string::npos)
      throw InputError("{} is damaged: a part lies outside it", folder.string());
    if (parts.emplace_back(folder / part.folder).config.weights_checksum != part.checksum) {
      throw InputError("{} is not the model that {} was made with: its checksum does not match",
                       (folder / part.folder).string(), folder.string());
    }
  }
  return parts;
}

Calibration StoredModel::calibration() const {
  if (is_calibrated()) return Calibration::read(folder);
  throw InputError(
      "{0} is not calibrated, so it gives only scores; qestrel ensemble --model {0} --dev PREFIX --out NEW "
      "makes a copy that is",
      folder.string());
}

void StoredModel::verify() const {
  if (is_calibrated()) calibration();
  for (const StoredModel& part : parts()) part.verify();
  if (config.architecture == Architecture::kEnsemble) return;
  vocabulary();
  verified_weights();
}

void StoredModel::require_estimator() const {
  if (config.architecture == Architecture::kTranslator) {
    throw InputError(
        "{} is a translator and cannot score; it serves qestrel translate, and finetune's --translator",
        folder.string());
  }
  if (!config.estimator) {
    throw InputError("{} is pretrained only and cannot score; make an estimator of it with qestrel finetune",
                     folder.string());
  }
}

void StoredModel::require_translator() const {
  if (config.architecture == Architecture::kTranslator) return;
  throw InputError(
      "{} is a {} model and cannot translate; train one with qestrel pretrain --model translator",
      folder.string(), name_of(config.architecture));
}

void StoredModel::copy_to(const fs::path& target) const {
  fs::create_directory(target);
  fs::copy_file(folder / ModelConfig::kFileName, target / ModelConfig::kFileName);
  if (is_calibrated()) calibration().write(target);
  for (const StoredModel& part : parts()) part.copy_to(target / part.folder.filename());
  if (config.architecture == Architecture::kEnsemble) return;
  for (const char* name : {ModelConfig::kWeightsName, vocabulary_name(config)})
    fs::copy_file(folder / name, target / name);
  if (fs::exists(folder / ModelConfig::kInt8Name))
    fs::copy_file(folder / ModelConfig::kInt8Name, target / ModelConfig::kInt8Name);
}

int64_t size_of_weights(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw InputError("{} is missing", file.string());
  return std::max<int64_t>(int64_t(fs::file_size(file)), 1);
}

// A pretrained encoder's table may have rows to spare.
void require_fitting(const ModelConfig& config, const Vocabulary& vocabulary, const fs::path& origin) {
  const bool bert = config.architecture == Architecture::kBert;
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
