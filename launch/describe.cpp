#include "launch/describe.h"

#include "shard/reader.h"
#include "support/lines.h"
#include "trainer/loop/run_folder.h"
#include "trainer/model/config.h"

namespace qestrel {
namespace {

Json describe_shards(const fs::path& path) {
  const Manifest manifest = Manifest::read(path);
  Vocabulary::load_stored(path, manifest.vocabulary_checksum, manifest.normaliser);
  for (const Split* split : {&manifest.train, &manifest.dev})
    ShardReader(path, manifest, *split).verify_all();
  return {{"kind", "shards"},
          {"languages", manifest.languages},
          {"pairs", manifest.train.pairs},
          {"tokens", manifest.train.tokens},
          {"dev_pairs", manifest.dev.pairs},
          {"files", manifest.train.files.size() + manifest.dev.files.size()},
          {"vocabulary_size", manifest.vocabulary_size},
          {"content_hash", manifest.train.content_hash},
          {"corpora", manifest.corpora}};
}

Json describe_model(const fs::path& path) {
  const StoredModel model(path);
  model.verified_weights();
  const Json config = read_stored(model.folder / ModelConfig::kFileName, ModelConfig::kFormat);
  Json facts = {{"kind", model.config.estimator ? "estimator" : "predictor"}};
  for (const char* key : {"architecture", "languages", "sizes", "vocabulary_size", "steps"})
    facts[key] = config[key];
  if (model.config.estimator) facts["labels"] = config["labels"];
  return facts;
}

// A line that is being written, or that a kill cut short, does not count.
Json last_log_line(const RunFolder& run) {
  Json last;
  if (!fs::exists(run.log())) return last;
  for (LineReader log(run.log()); log.next();) {
    if (Json::accept(log.line())) last = Json::parse(log.line());
  }
  return last;
}

Json describe_run(const RunFolder& run) {
  Json stored = run.read();
  const bool finished = stored["steps"] == run.finished_steps();
  Json facts = {{"kind", "run"},
                {"stage", stored["settings"]["stage"]},
                {"finished", finished},
                {"steps", stored["steps"]},
                {"checkpoints", run.checkpoint_steps()},
                {"last_log_line", last_log_line(run)},
                {"settings", stored["settings"]}};
  if (finished) facts["model"] = describe_model(run.model());
  return facts;
}

}  // namespace

Json describe(const fs::path& path) {
  if (!fs::exists(path)) throw InputError("{} does not exist", path.string());
  if (fs::exists(path / Manifest::kFileName)) return describe_shards(path);
  if (fs::exists(path / ModelConfig::kFileName)) return describe_model(path);
  if (const RunFolder run(path); run.exists()) return describe_run(run);
  throw InputError("{} is not a folder of shards, a run or a model", path.string());
}

}  // namespace qestrel
