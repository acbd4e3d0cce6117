#pragma once

#include "cluster/job_script.h"
#include "launch/recipe.h"

namespace qestrel {

// The [slurm] sections of a site file and of a recipe.
class Site {
 public:
  // `path` may be empty. Refuses a section that applies to nothing, and any bad key or value.
  Site(const fs::path& path, const Recipe& recipe, int64_t default_gpus);

  // From [slurm], [slurm.cpu], [slurm.COMMAND] and [slurm.NAME], the later over the earlier, and for each
  // of those the recipe's over the file's.
  Resources resources(const Stage& stage) const;

 private:
  void apply(const std::string& title, Resources& resources) const;

  std::vector<IniSection> sections_;
  int64_t default_gpus_;
};

}  // namespace qestrel
