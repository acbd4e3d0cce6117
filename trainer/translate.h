#pragma once

#include <filesystem>

#include "cluster/world.h"
#include "support/read_options.h"
#include "trainer/compute_options.h"

namespace qestrel {

struct TranslateOptions {
  std::filesystem::path model;
  std::filesystem::path sources;
  std::filesystem::path out;  // Empty: standard output
  int64_t beam = 4;
  ReadOptions read;
  ComputeOptions compute;
};

// Throws InputError if the options contradict each other.
void require_sound(const TranslateOptions& options);

// Writes one translation for each line, in order, in constant memory.
void translate(const TranslateOptions& options, const World& world);

}  // namespace qestrel
