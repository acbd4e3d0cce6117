#pragma once

#include "support/read_options.h"

namespace qestrel {

struct HterOptions {
  fs::path translations;
  fs::path post_edits;
  ReadOptions read;
  fs::path out;   // Empty: standard output
  fs::path tags;  // Empty: none are written
  bool no_gaps = false;
  int64_t threads = 0;
};

// Throws InputError for whatever write_hter() would refuse. Pipes are left unread.
void check_inputs(const HterOptions& options);

// Writes each translation's HTER, and its tags, in order and in constant memory.
void write_hter(const HterOptions& options);

}  // namespace qestrel
