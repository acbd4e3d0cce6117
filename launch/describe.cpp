#include "launch/describe.h"

#include "cluster/job_script.h"
#include "cluster/slurm.h"
#include "launch/ledger.h"
#include "shard/reader.h"
#include "support/lines.h"
#include "support/text.h"
#include "trainer/stored/run_folder.h"
#include "trainer/stored/stored_model.h"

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
  model.verify();
  const Json config = read_stored(model.folder / ModelConfig::kFileName, ModelConfig::kFormat);
  const Architecture* architecture = model.config.architecture;
  const char* pretrained = architecture == &kTranslator ? "translator" : "predictor";
  Json facts = {{"kind", model.config.estimator ? "estimator" : pretrained}};
  for (const char* key : {"architecture", "languages"}) facts[key] = config[key];
  if (architecture != &kEnsemble) {
    for (const char* key : {"sizes", "vocabulary_size", "steps"}) facts[key] = config[key];
  }
  if (architecture == &kBert) facts["encoder"] = model.config.encoder.name;
  if (model.config.estimator) facts["labels"] = config["labels"];
  if (model.config.estimator) facts["calibrated"] = model.is_calibrated();
  if (config.contains("tags")) facts["tags"] = config["tags"];
  for (size_t i = 0; const StoredModel& part : model.parts()) {
    Json& row = facts["parts"].emplace_back(
        Json{{"folder", part.folder.filename()}, {"architecture", part.config.architecture->name}});
    if (architecture == &kEnsemble) row["weight"] = model.config.parts[i++].weight;
  }
  return facts;
}

// A line that is being written, or that a kill cut short, does not count.
std::vector<Json> last_log_lines(const RunFolder& run, size_t count) {
  std::vector<Json> lines;
  if (!fs::exists(run.log())) return lines;
  for (LineReader log(run.log()); log.next();) {
    if (Json line = parse_json(log.line()); line.is_object()) lines.push_back(std::move(line));
    if (lines.size() > count) lines.erase(lines.begin());
  }
  return lines;
}

// SLURM forgets a job some minutes after its end, and a copy of the run may be far from any SLURM.
Json slurm_state(const std::function<bool(const SlurmJob&)>& is_wanted) try {
  static const std::vector<SlurmJob> jobs = slurm_jobs();
  const auto job = std::ranges::find_if(jobs.rbegin(), jobs.rend(), is_wanted);
  return job == jobs.rend() ? "not in the queue" : job->description();
} catch (const InputError&) {
  return "unknown: squeue gives no answer here";
}

Json progress_of(const RunFolder& run, const RunFolder::Record& record) {
  const bool finished = run.finished_steps() == record.steps;
  const std::string unfinished = run.is_claimed() ? "training" : "stopped";
  const auto lines = last_log_lines(run, 10);
  const auto saved = run.checkpoint_steps();
  const int64_t logged = lines.empty() ? 0 : lines.back().value("step", int64_t(0));
  const int64_t step = std::max(logged, saved.empty() ? 0 : saved.front());
  Json facts = {{"state", finished ? "finished" : unfinished},
                {"step", step},
                {"steps", record.steps},
                {"progress", fmt::format("{}%", 100 * step / std::max<int64_t>(record.steps, 1))}};
  if (!finished && logged > 0) {
    const Json& since = lines.size() > 1 ? lines.front() : Json::object();
    const double pace = (lines.back().value("seconds", 0.0) - since.value("seconds", 0.0)) /
                        double(logged - since.value("step", int64_t(0)));
    facts["time_left"] = clock_time(pace * double(record.steps - step));
  }
  if (!lines.empty()) facts["loss"] = lines.back().value("loss", Json());
  facts["restarts"] = std::max<int64_t>(record.starts - 1, 0);
  return facts;
}

Json describe_run(const RunFolder& run) {
  const RunFolder::Record record = run.record();
  Json facts = {{"kind", "run"}, {"stage", record.settings.value("stage", Json())}};
  facts.update(progress_of(run, record));
  if (!record.slurm_job.empty())
    facts["slurm"] = slurm_state([&](const SlurmJob& job) { return job.id == record.slurm_job; });
  facts["checkpoints"] = run.checkpoint_steps();
  for (const Json& line : last_log_lines(run, 1)) facts["last_log_line"] = line;
  facts["settings"] = record.settings;
  if (facts["state"] == "finished") facts["model"] = describe_model(run.model());
  return facts;
}

Json describe_recipe(const fs::path& out, const Ledger& ledger) {
  Json facts = {{"kind", "recipe"}, {"stage", "all have finished"}, {"stages", Json::array()}};
  bool all_finished = true;
  for (const Ledger::Entry& entry : ledger.entries()) {
    const RunFolder run(out / entry.output);
    Json stage = {{"name", entry.title}, {"state", fs::exists(run.path()) ? "finished" : "waiting"}};
    if (run.exists()) stage.update(progress_of(run, run.record()));
    const Job job = {.files = ledger.job_files(entry.title)};
    if (stage["state"] != "finished") {
      if (fs::exists(job.script()))
        stage["slurm"] = slurm_state([&](const SlurmJob& each) { return each.script == job.script(); });
      if (std::exchange(all_finished, false)) {
        facts["stage"] = entry.title;
        if (fs::exists(job.log())) facts["log"] = job.log().string();
      }
    } else if (entry.title.starts_with("eval.")) {
      const std::string table = read_file(run.path());
      for (const auto line : split(table, "\n")) facts["results"].push_back(line);
    }
    facts["stages"].push_back(stage);
  }
  return facts;
}

}  // namespace

Json describe(const fs::path& path) {
  if (!fs::exists(path)) throw InputError("{} does not exist", path.string());
  if (fs::exists(path / Manifest::kFileName)) return describe_shards(path);
  if (fs::exists(path / ModelConfig::kFileName)) return describe_model(path);
  if (const RunFolder run(path); run.exists()) return describe_run(run);
  if (const Ledger ledger(path); !ledger.entries().empty()) return describe_recipe(path, ledger);
  throw InputError("{} is not a folder of shards, a run or a model", path.string());
}

}  // namespace qestrel
