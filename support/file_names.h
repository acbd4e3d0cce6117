#pragma once

#include <initializer_list>
#include <optional>
#include <set>
#include <string_view>

#include "support/files.h"

namespace qestrel {

// The name without .gz, .xz, .bz2 or .zst.
fs::path uncompressed_name(const fs::path& path);

// Whether that ends in one of the endings, in any letter case.
bool has_ending(const fs::path& path, std::initializer_list<std::string_view> endings);

// Finds the files near a path: in its archive, which is read once, or else on disk.
class Neighbours {
 public:
  explicit Neighbours(const fs::path& path);

  // `path` itself, or the one compressed file that has its name and one more ending.
  std::optional<fs::path> find(const fs::path& path) const;
  fs::path require(const fs::path& path) const;

  // The files of the archive, or of the folder, that is `folder`.
  std::set<fs::path> within(const fs::path& folder) const;

 private:
  bool has(const fs::path& path) const;

  fs::path archive_;
  std::set<fs::path> members_;
};

}  // namespace qestrel
