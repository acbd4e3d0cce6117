#include "support/staged.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "support/error.h"

namespace qestrel {
namespace {

void sync_path(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some network file systems cannot sync a folder, and say so with EINVAL.
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0 && error != EINVAL) {
    throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
  }
}

// Follows links, so that the rename happens on the file system that the user chose.
fs::path prepare_place(const fs::path& target) {
  if (fs::is_other(target))
    throw InputError("{} is a device or a pipe, and cannot be replaced", target.string());
  fs::path place = fs::weakly_canonical(fs::absolute(target));
  if (!place.has_filename()) place = place.parent_path();
  std::error_code error;
  fs::create_directories(place.parent_path(), error);
  if (error) throw InputError("cannot create {}: {}", target.string(), error.message());
  return place;
}

fs::path hidden_sibling(const fs::path& path, std::string_view suffix) {
  return path.parent_path() / fmt::format(".{}.{}", path.filename().string(), suffix);
}

}  // namespace

Staged::Staged(const fs::path& target)
    : target_(prepare_place(target)),
      partial_(hidden_sibling(target_, "partial")),
      lock_path_(hidden_sibling(target_, "lock")),
      lock_(File::append(lock_path_)) {
  if (!lock_.try_lock()) throw InputError("another process is writing {}", target.string());
  fs::remove_all(partial_);
}

Staged::~Staged() {
  std::error_code ignored;
  fs::remove_all(partial_, ignored);
  fs::remove(lock_path_, ignored);
}

const fs::path& Staged::make_folder() {
  fs::create_directory(partial_);
  return partial_;
}

void Staged::commit() {
  if (fs::is_directory(partial_)) {
    for (const auto& entry : fs::recursive_directory_iterator(partial_)) sync_path(entry);
  }
  sync_path(partial_);
  // A rename cannot replace a folder that holds anything.
  const fs::path old = hidden_sibling(target_, "old");
  fs::remove_all(old);
  if (fs::is_directory(partial_) && fs::is_directory(target_)) fs::rename(target_, old);
  fs::rename(partial_, target_);
  sync_path(target_.parent_path());
  fs::remove_all(old);
}

void write_file(const fs::path& path, std::string_view content) {
  Staged staged(path);
  File file = File::create(staged.path());
  file.write(content);
  file.flush();
  staged.commit();
}

void require_unused(const fs::path& path, std::string_view wanted) {
  if (fs::exists(path) && !(fs::is_directory(path) && fs::is_empty(path))) {
    throw InputError("{} exists and does not hold {}; choose another --out", path.string(), wanted);
  }
}

}  // namespace qestrel
