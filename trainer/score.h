#pragma once

#include <filesystem>

#include "cluster/world.h"
#include "shard/languages.h"
#include "support/read_options.h"
#include "trainer/compute_options.h"
#include "trainer/infer/verdicts.h"

namespace qestrel {

struct ScoreOptions {
  std::filesystem::path model;
  std::filesystem::path sources;
  std::filesystem::path translations;  // Empty: `sources` is a table of both
  std::filesystem::path corpus;        // Instead of those two
  Languages languages;                 // The corpus's; empty for the model's
  ReadOptions read;
  std::filesystem::path out;  // Empty: standard output
  VerdictOptions verdicts;
  ComputeOptions compute;
};

// Throws InputError unless the options name one input.
void require_sound(const ScoreOptions& options);

// Throws InputError if an output is a file of --corpus, whose names go by the languages.
void require_corpus_apart(const ScoreOptions& options, const ModelConfig& config);

// Writes one score for each line, in order, in constant memory.
void score(const ScoreOptions& options, const World& world);

}  // namespace qestrel
