#include "launch/ledger.h"

#include <sys/stat.h>

#include <algorithm>

#include "support/hash.h"
#include "trainer/stored/run_folder.h"

namespace qestrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger::Entry, title, output, arguments_hash)

namespace {

constexpr const char* kFileName = "stages.json";
constexpr Format kFormat = {"qestrel stages", 1};

struct Stored {
  std::vector<Ledger::Entry> stages;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stored, stages)

fs::path resolved(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

bool is_within(const fs::path& path, const fs::path& output) {
  return *resolved(path).lexically_relative(resolved(output)).begin() != "..";
}

bool is_within_any(const fs::path& path, const std::vector<fs::path>& outputs) {
  return std::ranges::any_of(outputs, [&](const fs::path& output) { return is_within(path, output); });
}

// Unlike the time of the last write, this moves too when an older file takes the name.
std::pair<time_t, int64_t> last_change(const fs::path& path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

void link_final(const std::vector<Stage>& stages, const fs::path& out) {
  const auto last = std::find_if(stages.rbegin(), stages.rend(), [](const Stage& stage) {
    return stage.command == "finetune" || stage.command == "ensemble";
  });
  const fs::path link = out / "final";
  if (fs::is_symlink(link)) fs::remove(link);
  const auto writes_there = [&](const Stage& stage) { return is_within(stage.output, link); };
  if (last == stages.rend() || std::ranges::any_of(stages, writes_there)) return;
  if (fs::exists(link))
    throw InputError("{} stands where the link to the last estimator belongs", link.string());
  fs::create_directory_symlink(resolved(last->output).lexically_relative(out), link);
}

}  // namespace

Ledger::Ledger(const fs::path& out) : out_(resolved(out)) {
  if (fs::exists(out_ / kFileName)) entries_ = read_stored_as<Stored>(out_ / kFileName, kFormat).stages;
}

Ledger::Entry Ledger::entry_of(const Stage& stage) const {
  uint64_t hash = 0;
  for (const std::string& word : stage.arguments) {
    hash = hash_text(word.contains('/') ? resolved(word).string() : word, hash);
  }
  return {stage.title(), resolved(stage.output).lexically_relative(out_), to_hex(hash)};
}

bool Ledger::has(const Stage& stage) const { return std::ranges::contains(entries_, entry_of(stage)); }

fs::path Ledger::job_files(const std::string& title) const { return out_ / "slurm" / title; }

// For a stage whose output is one file that does not say what it was made from.
bool Ledger::is_up_to_date(const Stage& stage) const {
  if (!has(stage) || !fs::exists(stage.output)) return false;
  std::vector<fs::path> inputs;
  for (const char* option : {"model", "src", "mt", "pe", "corpus", "gold", "gold-tags", "pred", "run"}) {
    for (const std::string& word : stage.values_of(option)) inputs.append_range(files_named_by(word));
  }
  const auto made = last_change(stage.output);
  return std::ranges::none_of(inputs, [&](const fs::path& input) { return last_change(input) > made; });
}

void Ledger::review(std::vector<Stage>& stages) const {
  std::vector<fs::path> awaited;
  std::vector<fs::path> changing;  // Runs that are known to have training left
  const auto ready = [&](const fs::path& input) { return !is_within_any(input, awaited); };
  const auto will_change = [&](const fs::path& input) { return is_within_any(input, changing); };
  for (Stage& stage : stages) {
    const bool all_ready = std::ranges::all_of(stage.arguments, ready);
    at_line(stage.where, [&] {
      if (stage.trains() && std::ranges::any_of(stage.arguments, will_change) &&
          RunFolder(stage.output).exists()) {
        throw InputError(
            "{} began from a model that is now to be trained further; rename this stage, or remove that "
            "folder",
            stage.output.string());
      }
      const Action& action = stage.action;
      stage.finished = all_ready && (action.finished ? action.finished() : is_up_to_date(stage));
      if (!stage.finished && action.check) action.check(ready);
    });
    if (!stage.finished) awaited.push_back(stage.output);
    if (!stage.finished && all_ready && stage.trains()) changing.push_back(stage.output);
  }
}

void fetch_inputs(const std::vector<Stage>& stages) {
  // An earlier stage's output that is not there yet, such as runs/predictor, looks like a model's name.
  std::vector<fs::path> outputs;
  const auto ready = [&](const fs::path& input) { return !is_within_any(input, outputs); };
  for (const Stage& stage : stages) {
    if (!stage.finished && stage.action.fetch) at_line(stage.where, [&] { stage.action.fetch(ready); });
    outputs.push_back(stage.output);
  }
}

void Ledger::record(const std::vector<Stage>& stages) {
  entries_.clear();
  for (const Stage& stage : stages) {
    if (!stage.finished && !stage.action.finished && fs::is_regular_file(stage.output))
      fs::remove(stage.output);
    entries_.push_back(entry_of(stage));
  }
  write_stored(out_ / kFileName, kFormat, Stored{entries_});
  link_final(stages, out_);
}

}  // namespace qestrel
