#pragma once

#include <vector>

#include "shard/corpus.h"
#include "trainer/data/damage.h"

namespace qestrel {

struct SynthesizeOptions {
  Languages languages;
  std::vector<fs::path> corpora;
  std::vector<fs::path> post_edits;  // QE sets, whose sources and post-edits count as corpora
  ReadOptions read;
  fs::path out;
  int64_t pairs = 100'000;  // The most pairs to take from the corpora
  int64_t copies = 1;       // Differently damaged copies of each training pair
  DamageMix errors = {4, 16, 1, 1, 1, 1, 4};
  int64_t seed = 1;
};

// Writes the QE sets out/train, out/dev and out/test from parallel text, by making errors on purpose and
// labelling them against the good translation. Dev and test each take a twentieth of the source sentences.
void synthesize(const SynthesizeOptions& options);

// Whether that has nothing left to do. Throws InputError for whatever it would refuse.
bool has_finished(const SynthesizeOptions& options);

}  // namespace qestrel
