#include "support/file_names.h"

#include <algorithm>
#include <array>

#include "support/archive.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr std::array<std::string_view, 4> kCompressed = {".gz", ".xz", ".bz2", ".zst"};

std::string ending_of(const fs::path& path) { return lower_ascii(path.extension().string()); }

}  // namespace

fs::path uncompressed_name(const fs::path& path) {
  return std::ranges::count(kCompressed, ending_of(path)) > 0 ? fs::path(path).replace_extension() : path;
}

bool has_ending(const fs::path& path, std::initializer_list<std::string_view> endings) {
  return std::ranges::count(endings, ending_of(uncompressed_name(path))) > 0;
}

Neighbours::Neighbours(const fs::path& path) {
  if (!is_archive(outer_file(path))) return;
  archive_ = outer_file(path);
  members_ = members_of(archive_);
}

bool Neighbours::has(const fs::path& path) const {
  if (archive_.empty()) return fs::exists(path) && !fs::is_directory(path);
  return members_.contains(archive_ / path.lexically_relative(archive_).lexically_normal());
}

std::optional<fs::path> Neighbours::find(const fs::path& path) const {
  if (has(path)) return path;
  std::optional<fs::path> found;
  for (const std::string_view ending : kCompressed) {
    const fs::path form = with_suffix(path, ending);
    if (!has(form)) continue;
    if (found) throw InputError("both {} and {} exist; keep one of them", found->string(), form.string());
    found = form;
  }
  return found;
}

fs::path Neighbours::require(const fs::path& path) const {
  if (auto found = find(path)) return *found;
  throw InputError("{} does not exist, nor with .gz, .xz, .bz2 or .zst", path.string());
}

std::set<fs::path> Neighbours::within(const fs::path& folder) const {
  std::set<fs::path> files;
  for (const fs::path& member : members_) {
    if (*member.lexically_relative(folder).begin() != "..") files.insert(member);
  }
  if (!archive_.empty() || !fs::is_directory(folder)) return files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  return files;
}

}  // namespace qestrel
