#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/files.h"

namespace qestrel {

// An input's first byte chooses one of `files`, the rest replaces that file among the samples, and `read`
// gets its name. It may throw InputError. Anything else is a finding.
struct FuzzTarget {
  std::string name;
  std::vector<fs::path> files;
  std::function<void(const fs::path&)> read;
};

std::vector<FuzzTarget> parser_targets();
std::vector<FuzzTarget> loader_targets();

void replace_file(const fs::path& path, std::string_view content);  // Without syncing

}  // namespace qestrel
