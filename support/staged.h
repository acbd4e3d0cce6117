#pragma once

#include <string_view>

#include "support/files.h"

namespace qestrel {

// A file or folder that appears whole or not at all: it is written beside its place, synced and renamed.
// Without commit() it is removed; what a killed process left is removed by the next one.
class Staged {
 public:
  explicit Staged(const fs::path& target);
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;
  ~Staged();

  const fs::path& path() const { return partial_; }  // Write the file here, or:
  const fs::path& make_folder();

  void commit();  // Replaces whatever stands at the target

 private:
  fs::path target_;
  fs::path partial_;
  fs::path lock_path_;
  File lock_;
};

void write_file(const fs::path& path, std::string_view content);

// Throws unless `path` is missing or an empty folder, so that nothing of the user's is replaced.
void require_unused(const fs::path& path, std::string_view wanted);

}  // namespace qestrel
