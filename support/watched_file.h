#pragma once

#include <sys/stat.h>

#include <tuple>

#include "support/error.h"
#include "support/files.h"

namespace qestrel {

// A file that is mapped into memory, and so must keep its bytes. Renaming or removing it does no harm.
class WatchedFile {
 public:
  explicit WatchedFile(fs::path path) : path_(std::move(path)), file_(File::open(path_)), first_(stamp()) {}

  void require_unchanged() const {
    if (stamp() != first_)
      throw InputError("{} was written over while in use; give the command again", path_.string());
  }

 private:
  using Stamp = std::tuple<int64_t, int64_t, int64_t>;

  Stamp stamp() const {
    struct stat status = {};
    fstat(file_.descriptor(), &status);
    return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  fs::path path_;
  File file_;
  Stamp first_;
};

}  // namespace qestrel
