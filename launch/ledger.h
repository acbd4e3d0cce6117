#pragma once

#include "launch/recipe.h"
#include "support/stored.h"

namespace qestrel {

// OUT/stages.json: the stages that were last run or submitted into a recipe's folder.
class Ledger {
 public:
  struct Entry {
    std::string title;
    std::string output;          // From the folder
    std::string arguments_hash;  // The same from any working folder

    bool operator==(const Entry&) const = default;
  };

  explicit Ledger(const fs::path& out);

  const std::vector<Entry>& entries() const { return entries_; }
  bool has(const Stage& stage) const;  // With these very arguments

  // Where the script and the log of a stage's SLURM job go, but for their endings.
  fs::path job_files(const std::string& title) const;

  // Finds the stages that have finished, and checks all input of the others that exists already.
  void review(std::vector<Stage>& stages) const;

  // After review(), before the work begins. It removes the scores and results that are out of date,
  // and makes OUT/final the last estimator.
  void record(const std::vector<Stage>& stages);

 private:
  Entry entry_of(const Stage& stage) const;
  bool is_up_to_date(const Stage& stage) const;

  fs::path out_;
  std::vector<Entry> entries_;
};

// After Ledger::review(): downloads what the unfinished stages need.
void fetch_inputs(const std::vector<Stage>& stages);

}  // namespace qestrel
