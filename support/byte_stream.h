#pragma once

#include <memory>
#include <span>

#include "support/files.h"

namespace qestrel {

// The bytes of a plain, .gz, .xz, .bz2 or .zst file, or of standard input for "-".
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Returns 0 at the end. Throws InputError if the file is cut short or corrupt.
  virtual size_t read(std::span<char> buffer) = 0;
};

std::unique_ptr<ByteStream> open_stream(const fs::path& path);

// `path` itself, or the one compressed file that has its name and one more ending.
fs::path find_perhaps_compressed(const fs::path& path);
bool exists_perhaps_compressed(const fs::path& path);

}  // namespace qestrel
