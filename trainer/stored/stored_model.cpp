#include "trainer/stored/stored_model.h"

#include <algorithm>

#include "trainer/stored/run_folder.h"

namespace qestrel {
namespace {

const char* vocabulary_name(const ModelConfig& config) {
  return config.architecture == &kBert ? TokeniserFile::kFileName : Vocabulary::kFileName;
}

fs::path model_folder(const fs::path& path) {
  if (fs::exists(path / ModelConfig::kFileName)) return path;
  const RunFolder run(path);
  // A run that is being made longer still holds the model of the shorter one.
  if (const int64_t steps = run.finished_steps(); steps > 0 && (!run.exists() || steps == run.record().steps))
    return run.model();
  if (fs::exists(run.checkpoints())) {
    throw InputError(
        "the run {} has not finished; give its command again to go on, or name one of its checkpoints",
        path.string());
  }
  throw InputError("{} is not a model or a finished run: it has no {}", path.string(),
                   ModelConfig::kFileName);
}

}  // namespace

StoredModel::StoredModel(const fs::path& path)
    : folder(model_folder(path)), config(ModelConfig::read(folder)) {
  if (config.architecture == &kEnsemble) return;
  require_sound(config.sizes);
  config.stored_bytes = size_of_weights(folder / ModelConfig::kWeightsName);
  // A model of version 1 does not say whether it has learned tags, but its run does.
  const RunFolder run(fs::weakly_canonical(folder).parent_path());
  if (config.estimator && !is_calibrated() && run.exists() &&
      run.record().settings.value("--tag-weight", Json()) == 0)
    config.tags = {};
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
    if (part.folder.empty() || part.folder.starts_with('.') || part.folder.contains('/'))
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
  if (config.architecture == &kEnsemble) return;
  vocabulary();
  verified_weights();
}

void StoredModel::require_estimator() const {
  if (config.architecture == &kTranslator) {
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
  if (config.architecture == &kTranslator) return;
  throw InputError(
      "{} is a {} model and cannot translate; train one with qestrel pretrain --model translator",
      folder.string(), config.architecture->name);
}

void StoredModel::copy_to(const fs::path& target) const {
  fs::create_directory(target);
  fs::copy_file(folder / ModelConfig::kFileName, target / ModelConfig::kFileName);
  if (is_calibrated()) calibration().write(target);
  for (const StoredModel& part : parts()) part.copy_to(target / part.folder.filename());
  if (config.architecture == &kEnsemble) return;
  for (const char* name : {ModelConfig::kWeightsName, vocabulary_name(config)})
    fs::copy_file(folder / name, target / name);
  if (fs::exists(folder / ModelConfig::kInt8Name))
    fs::copy_file(folder / ModelConfig::kInt8Name, target / ModelConfig::kInt8Name);
}

int64_t size_of_weights(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw InputError("{} is missing", file.string());
  return std::max<int64_t>(int64_t(fs::file_size(file)), 1);
}

}  // namespace qestrel
