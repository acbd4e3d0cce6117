#pragma once

#include "shard/sources.h"
#include "trainer/data/qe_text.h"

namespace qestrel {

struct TrainingSetOptions {
  fs::path train;
  std::vector<fs::path> synthetic;  // Mixed into that
  fs::path dev;
  int64_t hold_out = 0;            // Training pairs that take the place of `dev`
  std::vector<fs::path> tests;     // Only for the sources that they share with training
  std::vector<fs::path> excluded;  // Training pairs with their sources are left out
  ReadOptions read;
  bool higher_is_better = false;
};

// The text that fine-tuning learns from and validates on.
class TrainingSets {
 public:
  struct WantedTags {
    ByKind<bool> kinds = {};
    bool derived = true;  // From post-edits too
  };

  // Throws InputError if the sets' labels do not fit each other.
  TrainingSets(const TrainingSetOptions& options, const WantedTags& wanted);

  // With the sources that training shares with the other sets, which make their figures look too good.
  std::string description() const;

  QeText train;
  QeText dev;
  ByKind<bool> tags = {};  // The kinds that there are to learn
  LabelScale scale;

 private:
  void leave_out(const SourceSet& excluded);
  void mix_in(const fs::path& path, const ReadOptions& options, SourceSet held_out);

  struct HeldOut {
    std::string name;
    std::vector<std::string> sources;  // Normalised
  };

  std::vector<HeldOut> held_out_;
  int64_t excluded_pairs_ = 0;
  int64_t synthetic_pairs_ = 0;
};

std::vector<std::string> names_of(const ByKind<bool>& kinds);

}  // namespace qestrel
