// A checksum would turn nearly every input away, so those of weights and states are first made to fit. That
// of a shard is not: it is what keeps damaged files from the HDF5 library.

#include "shard/reader.h"
#include "shard/tokeniser.h"
#include "support/hash.h"
#include "tests/fuzz/targets.h"
#include "trainer/data/plan.h"
#include "trainer/hub/pretrained_encoder.h"
#include "trainer/infer/scorer.h"
#include "trainer/loop/checkpoints.h"
#include "trainer/model/estimator.h"

namespace qestrel {
namespace {

void edit_json(const fs::path& path, const std::function<void(Json&)>& edit) try {
  Json json = read_json(path);
  if (!json.is_object()) return;
  edit(json);
  replace_file(path, json.dump());
} catch (const Json::exception&) {
  return;  // The loader is to refuse the file as it stands
}

void load_shards(const fs::path& file) {
  const fs::path folder = file.parent_path();
  const Manifest manifest = Manifest::read(folder);
  Vocabulary::load_stored(folder, manifest.vocabulary_checksum, manifest.normaliser);
  ShardReader reader(folder, manifest, manifest.train);
  BatchPlan plan(reader, 200, 1);
  plan.batch(1);
  plan.batch(plan.steps_per_epoch());
}

void load_model(const fs::path& file) {
  const fs::path folder = file.parent_path();
  edit_json(folder / ModelConfig::kFileName, [&](Json& config) {
    config["weights_checksum"] = file_checksum(folder / ModelConfig::kWeightsName);
  });
  open_scorer(StoredModel(folder), {});
}

void load_checkpoint(const fs::path& /*file*/) {
  static const World world;
  static const StoredModel stored("predictor");
  static const Belongings belongings = {stored.vocabulary()};
  static const std::unique_ptr<Model> model = kBidirectional.pretraining(stored.config, {});
  const RunFolder run("predictor");
  edit_json(run.checkpoint(1) / "state.json", [&](Json& json) {
    auto state = json.at("state").get<RunState>();
    state.checksums["model.safetensors"] = file_checksum(run.checkpoint(1) / "model.safetensors");
    json["state"] = state;
    json["checksum"] = to_hex(hash_text(Json(state).dump()));
  });
  run.has_finished(run.record().settings, 1);
  Checkpoints(run, *model, belongings, {}, world).restore();
}

void load_encoder(const fs::path& file) {
  const PretrainedEncoder pretrained(file.parent_path());
  Tokeniser(pretrained.vocabulary).encode("Kaba, 中文 é 12");
}

}  // namespace

std::vector<FuzzTarget> loader_targets() {
  const fs::path checkpoint = RunFolder("predictor").checkpoint(1);
  return {
      {"shards", {"shards/manifest.json", "shards/train-00000.h5"}, load_shards},
      {"model",
       {"estimator/model/config.json", "estimator/model/model.safetensors", "tuned/model/config.json"},
       load_model},
      {"checkpoint",
       {checkpoint / "state.json", checkpoint / "model.safetensors", "predictor/run.json"},
       load_checkpoint},
      {"encoder", {"bert/config.json", "bert/tokenizer.json", "xlm-roberta/tokenizer.json"}, load_encoder}};
}

}  // namespace qestrel
