#pragma once

// SLURM's own commands.

#include <string>
#include <vector>

#include "support/files.h"

namespace qestrel {

struct SlurmJob {
  std::string id;
  std::string state;   // PENDING, RUNNING, COMPLETED and so on
  std::string reason;  // Why it waits or failed; empty if there is none
  fs::path script;

  bool has_ended() const;
  std::string description() const;  // "job 12 PENDING (Resources)"
};

// This user's jobs, with those that ended in the last minutes, oldest first.
std::vector<SlurmJob> slurm_jobs();

// Throws InputError, with SLURM's words, if it would not accept the script.
void slurm_check(const std::string& script_text);

// Queues the script, to start once the job `after` has succeeded, and to be cancelled if that one does not.
// `after` may be empty. Returns the new job's id.
std::string slurm_submit(const fs::path& script, const std::string& after);

void slurm_cancel(const std::string& id);

}  // namespace qestrel
