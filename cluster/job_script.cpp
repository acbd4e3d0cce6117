#include "cluster/job_script.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "support/error.h"
#include "support/shell.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr const char* kBody = R"bash(
{setup}# Each start leaves a note of how far the work had come. Equal notes mean that the job is getting nowhere.
starts={starts}
note() {{ echo "$SLURM_JOB_ID{progress}"; }}
give_up_if_stuck() {{
  if (($(grep -cxF "$(note)" "$starts") >= {tries})); then
    echo "Giving up: {tries} starts in a row {in_vain}. The cause is above; mend it and submit again."
    exit 1
  fi
}}

# A cancelled job is no longer RUNNING, and stays cancelled. A busy controller may need asking again.
requeue() {{
  for pause in 1 5 20 60; do
    if state=$(squeue -h -j "$SLURM_JOB_ID" -o %T); then
      [[ $state == RUNNING ]] || return
      give_up_if_stuck
      echo "Requeueing: $1."
      scontrol requeue "$SLURM_JOB_ID" && return
    fi
    sleep "$pause"
  done
}}

touch "$starts"
give_up_if_stuck
note >>"$starts"
echo "Job $SLURM_JOB_ID starts on $SLURM_JOB_NODELIST at $(date)."

{command} &
work=$!

{trap}
while kill -0 "$work" 2>/dev/null; do wait "$work"; done
wait "$work"
status=$?

# 0 is done, and 2 is bad input, which no new start would change.{exception}
if ((status != 0)) && {worth_a_start}; then requeue "the exit status was $status"; fi
exit "$status"
)bash";

constexpr const char* kSavingTrap =
    R"bash(# Near the time limit, or when preempted, the ranks save a checkpoint and exit with 75.
# If they hang, the job must still requeue before its time is up.
trap 'kill -USR1 "$work" 2>/dev/null
  (sleep {}; kill -0 "$work" 2>/dev/null && requeue "the ranks did not stop in time") &' USR1 TERM)bash";

constexpr const char* kPlainTrap = R"bash(# When preempted, the work stops and later starts anew.
trap 'kill "$work"' TERM)bash";

// sbatch has quotes of its own, and no way to write a line break.
std::string directive(std::string option) {
  if (option.find_first_of("\n\r\\\"") != std::string::npos) {
    throw InputError("SLURM cannot take {:?}: it holds a line break, a backslash or a double quote", option);
  }
  if (option.find_first_of(" \t#'") != std::string::npos)
    option.insert(option.find('=') + 1, "\"").push_back('"');
  return "#SBATCH " + option + '\n';
}

int64_t warning_seconds(const Resources& wanted) {
  constexpr int64_t kUsual = 180;
  if (wanted.warning > 0) return wanted.warning;
  const int64_t limit = wanted.time.empty() ? 0 : seconds_of_time_limit(wanted.time);
  return limit > 0 ? std::clamp<int64_t>(limit / 4, 15, kUsual) : kUsual;
}

std::string directives(const Job& job) {
  const Resources& wanted = job.resources;
  std::string text;
  const auto add = [&](const char* option, const auto& value) {
    if (value != std::decay_t<decltype(value)>()) text += directive(fmt::format("--{}={}", option, value));
  };
  add("job-name", job.name);
  add("partition", wanted.partition);
  add("account", wanted.account);
  add("time", wanted.time);
  add("nodes", wanted.nodes);
  add("ntasks-per-node", wanted.gpus > 0 ? wanted.gpus : wanted.ranks);
  // Each rank sees all its node's GPUs, which NCCL needs for direct transfers between them.
  if (wanted.gpus > 0)
    add("gres", fmt::format("gpu:{}{}{}", wanted.gpu_type, wanted.gpu_type.empty() ? "" : ":", wanted.gpus));
  add("cpus-per-task", wanted.cpus);
  add("mem", wanted.memory);
  add("chdir", fs::current_path().string());
  add("output", boost::replace_all_copy(job.log().string(), "%", "%%"));
  text += directive("--open-mode=append") + directive("--requeue");
  if (!job.checkpoints.empty()) add("signal", fmt::format("B:USR1@{}", warning_seconds(wanted)));
  for (const std::string& option : wanted.sbatch) text += directive(option);
  return text;
}

std::string setup(const Resources& wanted) {
  std::string text;
  if (!wanted.modules.empty()) text += fmt::format("module load {} || exit 2\n", shell_words(wanted.modules));
  if (wanted.cpus > 0 && !wanted.launcher.empty()) text += "export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK\n";
  return text.empty() ? text : text + '\n';
}

// One option a line.
std::string command_lines(const Job& job) {
  std::string text = shell_words(job.resources.launcher);
  for (const std::string& word : job.command) {
    const bool new_line = word.starts_with("--") || text.size() - (text.rfind('\n') + 1) + word.size() > 100;
    if (!text.empty()) text += new_line ? " \\\n  " : " ";
    text += shell_words({word});
  }
  return text;
}

}  // namespace

int64_t seconds_of_time_limit(const std::string& time) {
  if (time == "UNLIMITED" || time == "INFINITE") return 0;
  if (!std::regex_match(time, std::regex(R"((\d{1,6}-)?\d{1,6}(:\d{1,6}){0,2})"))) {
    throw InputError("{} is no time limit; write minutes, HH:MM:SS or DAYS-HH:MM:SS", excerpt(time));
  }
  const auto fields = split(time, "-:");
  const std::array<int64_t, 4> units = {86400, 3600, 60, 1};
  size_t unit = fields.size() == 3 ? 1 : 2;
  if (time.contains('-')) unit = 0;
  int64_t seconds = 0;
  for (const std::string_view field : fields) seconds += units.at(unit++) * std::stoll(std::string(field));
  return seconds;
}

std::string job_script(const Job& job) {
  const bool saves = !job.checkpoints.empty();
  const std::string newest =
      fmt::format(" $(printf '%s\\n' {}/step-* | tail -n 1)", shell_words({job.checkpoints}));
  return "#!/usr/bin/env bash\n" + directives(job) +
         fmt::format(
             kBody, fmt::arg("setup", setup(job.resources)),
             fmt::arg("starts", shell_words({with_suffix(job.files, ".starts")})),
             fmt::arg("progress", saves ? newest : ""), fmt::arg("tries", job.resources.tries),
             fmt::arg("in_vain", saves ? "brought no new checkpoint" : "did not finish"),
             fmt::arg("command", command_lines(job)),
             fmt::arg("trap",
                      saves ? fmt::format(kSavingTrap, warning_seconds(job.resources) * 3 / 4) : kPlainTrap),
             fmt::arg(
                 "exception",
                 saves
                     ? "\n# But if the input was good enough for a checkpoint, the fault may be this node's."
                     : ""),
             fmt::arg("worth_a_start", saves ? "[[ $status != 2 || $(note) != *'*' ]]" : "((status != 2))"));
}

}  // namespace qestrel
