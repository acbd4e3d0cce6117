#include "trainer/model/config.h"

#include <algorithm>

namespace qestrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sizes, dim, ff, heads, layers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LabelScale, low, high, higher_is_better)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelConfig, architecture, estimator, sizes, languages, vocabulary_size,
                                   vocabulary_checksum, normaliser, labels, steps, weights_checksum)

namespace {

// A run that is being made longer still holds the model of the shorter one.
bool has_its_model(const fs::path& run) {
  const auto steps = [](const fs::path& path) {
    const Json stored = fs::exists(path) ? Json::parse(read_file(path), nullptr, false) : Json();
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

void ModelConfig::write(const fs::path& folder) const { write_stored(folder / kFileName, kFormat, *this); }

StoredModel::StoredModel(const fs::path& path)
    : folder(model_folder(path)),
      config(read_stored_as<ModelConfig>(folder / ModelConfig::kFileName, ModelConfig::kFormat)),
      vocabulary(Vocabulary::load_stored(folder, config.vocabulary_checksum, config.normaliser)) {
  if (config.architecture != ModelConfig().architecture) {
    throw InputError("{} is a {} model, which this Qestrel does not know", folder.string(),
                     config.architecture);
  }
  if (config.vocabulary_size != vocabulary.size()) {
    throw InputError("{}: {} and the vocabulary differ in size", folder.string(), ModelConfig::kFileName);
  }
  require_sound(config.sizes);
}

fs::path StoredModel::verified_weights() const {
  fs::path path = folder / ModelConfig::kWeightsName;
  require_checksum(path, config.weights_checksum);
  return path;
}

void require_sound(const Sizes& sizes) {
  const auto [dim, ff, heads, layers] = sizes;
  if (std::min({dim, ff, heads, layers}) < 1 || dim > 16384 || ff > 65536 || layers > 256) {
    throw InputError("--dim may be 1 to 16384, --ff 1 to 65536 and --layers 1 to 256");
  }
  if (dim % 4 != 0 || ff % 4 != 0)
    throw InputError("--dim ({}) and --ff ({}) must be multiples of 4", dim, ff);
  if (dim % heads != 0) throw InputError("--dim ({}) must be a multiple of --heads ({})", dim, heads);
}

}  // namespace qestrel
