#include "trainer/stored/run_folder.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <thread>

#include "support/staged.h"
#include "support/text.h"
#include "trainer/stored/config.h"

namespace qestrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunFolder::Record, settings, steps, steps_per_epoch, starts, slurm_job)

RunFolder::Record RunFolder::record() const {
  auto record = read_stored_as<Record>(path_ / kFileName, kFormat);
  if (!record.settings.is_object())
    throw InputError("{} is damaged: it has no settings", (path_ / kFileName).string());
  // A run that names neither has the only kinds that there were.
  record.settings.emplace("--optimiser", "adam");
  if (record.settings.value("stage", Json()) == "pretrain")
    record.settings.emplace("--model", kBidirectional.name);
  return record;
}

bool RunFolder::is_claimed() const {
  return fs::exists(path_ / "lock") && File::open(path_ / "lock").is_locked();
}

fs::path RunFolder::checkpoint(int64_t step) const { return checkpoints() / fmt::format("step-{:09}", step); }

std::vector<int64_t> RunFolder::checkpoint_steps() const {
  std::vector<int64_t> steps;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(checkpoints(), missing)) {
    const std::string name = entry.path().filename();
    int64_t step = 0;
    std::from_chars(name.data() + (name.find('-') + 1), name.data() + name.size(), step);
    if (name == checkpoint(step).filename()) steps.push_back(step);
  }
  std::ranges::sort(steps, std::greater());
  return steps;
}

int64_t RunFolder::finished_steps() const {
  return fs::exists(model() / ModelConfig::kFileName) ? ModelConfig::read(model()).steps : 0;
}

bool RunFolder::has_finished(const Json& settings, int64_t steps) const {
  require_same_settings(path_, record().settings, settings);
  const auto saved = checkpoint_steps();
  const int64_t finished = finished_steps();
  if (const int64_t done = std::max(finished, saved.empty() ? 0 : saved.front()); done > steps) {
    throw InputError("{} has trained for {} steps, more than the {} asked for now", path_.string(),
                     with_commas(done), with_commas(steps));
  }
  return finished == steps;
}

bool RunFolder::claim(Record wanted) {
  if (!exists()) {
    Staged staged(path_);
    require_unused(path_, "a run");
    write_stored(staged.make_folder() / kFileName, kFormat, wanted);
    staged.commit();
  }
  lock_ = File::append(path_ / "lock");
  // A killed job takes a moment to let go, and so does is_claimed().
  for (int tries = 0; !lock_->try_lock(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    if (++tries == 10) throw InputError("another job is training in {}", path_.string());
  }
  const bool finished = has_finished(wanted.settings, wanted.steps);
  if (finished && record().steps == wanted.steps) return false;
  const char* job = std::getenv("SLURM_JOB_ID");
  wanted.slurm_job = job != nullptr ? job : "";
  wanted.starts = record().starts + (finished ? 0 : 1);
  write_stored(path_ / kFileName, kFormat, wanted);
  fs::create_directories(checkpoints());
  return !finished;
}

}  // namespace qestrel
