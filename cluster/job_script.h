#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace qestrel {

// What a job asks of SLURM. What is empty or 0 is left to the site's defaults.
struct Resources {
  std::string partition;
  std::string account;
  std::string time;
  std::string memory;  // For each node
  std::string gpu_type;
  int64_t nodes = 1;
  int64_t gpus = 0;     // On each node, each with one rank
  int64_t ranks = 1;    // On each node, where there are no GPUs
  int64_t cpus = 0;     // For each rank
  int64_t warning = 0;  // Seconds before the time limit at which to save; 0: a quarter of it, at most 180
  int64_t tries = 3;    // Starts in a row that may bring no new checkpoint
  std::vector<std::string> modules;
  std::vector<std::string> launcher = {"srun", "--mpi=pmix", "--kill-on-bad-exit=1"};
  std::vector<std::string> sbatch;  // Further options
};

struct Job {
  std::string name;
  fs::path files;                    // With .sh, .log and .starts after it, the job's own files
  fs::path checkpoints;              // Empty if the command makes none
  std::vector<std::string> command;  // Runs in the current folder
  Resources resources;

  fs::path script() const { return with_suffix(files, ".sh"); }
  fs::path log() const { return with_suffix(files, ".log"); }
};

// A time limit in any of sbatch's forms, or an InputError.
int64_t seconds_of_time_limit(const std::string& time);

// A batch script that runs the command, and requeues itself until that has finished or is getting nowhere.
std::string job_script(const Job& job);

}  // namespace qestrel
