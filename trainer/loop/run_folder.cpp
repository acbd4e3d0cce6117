#include "trainer/loop/run_folder.h"

#include <algorithm>
#include <charconv>

#include "support/staged.h"
#include "support/text.h"
#include "trainer/model/config.h"

namespace qestrel {

fs::path RunFolder::checkpoint(int64_t step) const {
  return path_ / "checkpoints" / fmt::format("step-{:09}", step);
}

std::vector<int64_t> RunFolder::checkpoint_steps() const {
  std::vector<int64_t> steps;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(checkpoint(0).parent_path(), missing)) {
    const std::string name = entry.path().filename();
    int64_t step = 0;
    std::from_chars(name.data() + (name.find('-') + 1), name.data() + name.size(), step);
    if (name == checkpoint(step).filename()) steps.push_back(step);
  }
  std::ranges::sort(steps, std::greater());
  return steps;
}

int64_t RunFolder::finished_steps() const {
  return fs::exists(model() / ModelConfig::kFileName) ? StoredModel(model()).config.steps : 0;
}

void RunFolder::claim(const Json& settings, int64_t steps) {
  const Json description = {{"steps", steps}, {"settings", settings}};
  if (!exists()) {
    require_unused(path_, "a run");
    Staged staged(path_);
    write_stored(staged.make_folder() / kFileName, kFormat, description);
    staged.commit();
  }
  lock_ = File::append(path_ / "lock");
  if (!lock_->try_lock()) throw InputError("another job is training in {}", path_.string());
  const Json stored = read();
  require_same_settings(path_, stored.value("settings", Json()), settings);

  const auto saved = checkpoint_steps();
  const int64_t done = std::max(finished_steps(), saved.empty() ? 0 : saved.front());
  if (done > steps) {
    throw InputError("{} has trained for {} steps, more than the {} asked for now", path_.string(),
                     with_commas(done), with_commas(steps));
  }
  if (stored.value("steps", Json()) != steps) write_stored(path_ / kFileName, kFormat, description);
  fs::create_directories(checkpoint(0).parent_path());
}

}  // namespace qestrel
