#pragma once

#include <optional>
#include <vector>

#include "support/staged.h"

namespace qestrel {

// Results that are written as they come. A file appears only with commit(); a pipe gets them at once.
class OutputFile {
 public:
  explicit OutputFile(const fs::path& path);  // Empty, or "-": standard output

  void write(std::string_view bytes);
  void commit();

 private:
  File open(const fs::path& path);

  std::optional<Staged> staged_;
  File file_;
};

// Throws InputError if an output is one of the inputs, or another output. Empty paths do not count.
void require_apart(const std::vector<fs::path>& outputs, std::vector<fs::path> inputs);

}  // namespace qestrel
