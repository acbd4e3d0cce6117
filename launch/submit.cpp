#include "launch/submit.h"

#include <algorithm>
#include <thread>

#include "cluster/slurm.h"
#include "launch/ledger.h"
#include "launch/site.h"
#include "support/progress.h"
#include "support/shell.h"
#include "support/staged.h"
#include "trainer/stored/run_folder.h"

namespace qestrel {
namespace {

struct Planned {
  const Stage& stage;
  Job job;
  std::string script;
};

// A job with GPUs must use them: falling back to the CPU would waste its days.
void insist_on_gpus(Job& job, bool dry_run) {
  auto device = std::ranges::find(job.command, "--device");
  if (device == job.command.end()) device = job.command.insert(device, {"--device", "auto"});
  if (device[1] == "cpu") return;
  device[1] = "cuda";
  if (QESTREL_WITH_CUDA != 0) return;
  const std::string fault = fmt::format(
      "{} asks for GPUs, but this Qestrel was built without CUDA; build it with QESTREL_BACKEND=cuda, or "
      "give --device cpu",
      job.name);
  if (!dry_run) throw InputError("{}", fault);
  tell(fault + '.');
}

Planned plan(const Stage& stage, const Site& site, const Ledger& ledger, bool dry_run) {
  Job job = {.name = stage.title(),
             .files = ledger.job_files(stage.title()),
             .command = {program_path(), stage.command},
             .resources = site.resources(stage)};
  job.command.append_range(stage.arguments);
  if (stage.trains()) job.checkpoints = RunFolder(stage.output).checkpoints();
  if (job.resources.gpus > 0) insist_on_gpus(job, dry_run);
  return {stage, job, job_script(job)};
}

// The job of each script that has one. A job that is COMPLETING may be ending or requeueing, so this waits.
std::map<fs::path, SlurmJob> live_jobs(const std::vector<Planned>& chain) {
  for (const Stopwatch watch;; std::this_thread::sleep_for(std::chrono::seconds(1))) {
    std::map<fs::path, SlurmJob> live;
    const SlurmJob* completing = nullptr;
    const std::vector<SlurmJob> jobs = slurm_jobs();
    for (const SlurmJob& job : jobs) {
      const auto is_its = [&](const Planned& planned) { return planned.job.script() == job.script; };
      if (job.has_ended() || std::ranges::none_of(chain, is_its)) continue;
      live[job.script] = job;
      if (job.state == "COMPLETING") completing = &job;
    }
    if (completing == nullptr) return live;
    if (watch.seconds() > 90)
      throw InputError("job {} is still ending; submit again when it has", completing->id);
  }
}

void queue(const std::vector<Planned>& chain, const std::map<fs::path, SlurmJob>& live) {
  std::string previous;
  bool relinked = false;  // A job before this one is new, so an old job here would wait for the wrong one
  for (const auto& [stage, job, script] : chain) {
    const auto old = live.find(job.script());
    if (old != live.end() && (!relinked || old->second.state != "PENDING")) {
      previous = old->second.id;
      print_result(fmt::format("{:<24} is there already: {}\n", job.name, old->second.description()));
      continue;
    }
    if (old != live.end()) slurm_cancel(old->second.id);
    write_file(job.script(), script);
    previous = slurm_submit(job.script(), previous);
    relinked = true;
    print_result(fmt::format("{:<24} queued as job {}\n", job.name, previous));
  }
}

}  // namespace

void submit(SubmitOptions options) {
  options.recipe.data = fs::absolute(options.recipe.data).lexically_normal();
  options.recipe.out = fs::absolute(options.recipe.out_folder()).lexically_normal();
  const fs::path& out = options.recipe.out;
  Recipe recipe = read_recipe(options.recipe);
  const Site site(options.site, recipe, QESTREL_WITH_CUDA);
  Ledger ledger(out);
  ledger.review(recipe.stages);

  std::vector<Planned> chain;
  for (const Stage& stage : recipe.stages) {
    if (stage.finished) {
      tell_finished(stage, /*with_results=*/!options.dry_run);
    } else {
      chain.push_back(plan(stage, site, ledger, options.dry_run));
    }
  }
  if (options.dry_run) {
    for (const Planned& planned : chain) print_result(planned.script + '\n');
    return tell(fmt::format("These {} jobs would be queued, each to start when the one before has succeeded.",
                            chain.size()));
  }
  if (chain.empty()) {
    ledger.record(recipe.stages);
    return tell(fmt::format("Nothing is left to queue. Everything is in {}.", out.string()));
  }

  for (const Planned& planned : chain) at_line(planned.job.name, [&] { slurm_check(planned.script); });
  fetch_inputs(recipe.stages);
  const Staged lock(ledger.job_files("queue"));  // Against a second submit at the same moment
  const Ledger queued(out);                      // Read again, since that submit may have changed it
  const auto live = live_jobs(chain);
  for (const Planned& planned : chain) {
    if (const auto old = live.find(planned.job.script()); old != live.end() && !queued.has(planned.stage)) {
      throw InputError("{} is queued with other options; end it first, with scancel {}", planned.job.name,
                       old->second.id);
    }
  }
  ledger.record(recipe.stages);
  queue(chain, live);
  tell(fmt::format("The logs go to {}. To follow the run: qestrel inspect {}",
                   chain.front().job.files.parent_path().string(), shell_words({out})));
}

}  // namespace qestrel
