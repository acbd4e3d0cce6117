#include "cluster/slurm.h"

#include <algorithm>
#include <array>
#include <regex>

#include "support/error.h"
#include "support/shell.h"
#include "support/text.h"

namespace qestrel {
namespace {

std::string output_of(const std::string& program, const ProgramResult& result) {
  if (result.status == 127) {
    throw InputError("SLURM's {} is not on PATH; qestrel run does a recipe on this machine", program);
  }
  if (result.status != 0) throw InputError("{} failed: {}", program, trim(result.output));
  return result.output;
}

std::string ask(const std::vector<std::string>& words) {
  return output_of(words.front(), run_program(words));
}

// A site's plug-ins print notices among the answers.
std::vector<std::vector<std::string>> matching_lines(const std::string& output, const std::regex& form) {
  std::vector<std::vector<std::string>> lines;
  for (const std::string_view line : split(output, "\n")) {
    std::cmatch fields;
    if (std::regex_match(line.data(), line.data() + line.size(), fields, form))
      lines.emplace_back(fields.begin() + 1, fields.end());
  }
  return lines;
}

}  // namespace

bool SlurmJob::has_ended() const {
  constexpr std::array kEnded = {"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                 "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return std::ranges::contains(kEnded, state);
}

std::string SlurmJob::description() const {
  return fmt::format("job {} {}{}", id, state, reason.empty() ? "" : " (" + reason + ')');
}

std::vector<SlurmJob> slurm_jobs() {
  const std::string output =
      ask({"squeue", "--me", "--all", "--states=all", "--noheader", "--sort=i", "--format=%i|%T|%r|%o"});
  std::vector<SlurmJob> jobs;
  for (const auto& fields : matching_lines(output, std::regex(R"((\d+)\|(\w+)\|([^|]*)\|(.*))"))) {
    jobs.push_back({fields[0], fields[1], fields[2] == "None" ? "" : fields[2], fields[3]});
  }
  return jobs;
}

void slurm_check(const std::string& script_text) {
  output_of("sbatch", run_program({"sh", "-c", R"(printf %s "$1" | sbatch --test-only)", "sh", script_text}));
}

std::string slurm_submit(const fs::path& script, const std::string& after) {
  std::vector<std::string> words = {"sbatch", "--parsable"};
  if (!after.empty())
    words.insert(words.end(), {"--dependency=afterok:" + after, "--kill-on-invalid-dep=yes"});
  words.push_back(script);
  const std::string output = ask(words);
  const auto ids = matching_lines(output, std::regex(R"((\d+)(;.*)?)"));
  if (ids.empty()) throw std::runtime_error("sbatch gave no job id: " + output);
  return ids.back().front();
}

void slurm_cancel(const std::string& id) { ask({"scancel", id}); }

}  // namespace qestrel
