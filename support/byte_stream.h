#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "support/files.h"

namespace qestrel {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Returns 0 at the end. Throws InputError if the file is cut short or corrupt.
  virtual size_t read(std::span<char> buffer) = 0;

  // Whether it is a pipe of plain text from which nothing more comes for the moment.
  virtual bool has_paused() { return false; }
};

using Bytes = std::unique_ptr<ByteStream>;

// A file, "-" for standard input, or ARCHIVE/MEMBER; any of them plain or compressed.
struct TextFile {
  TextFile(fs::path path, std::string encoding = "") : path(std::move(path)), encoding(std::move(encoding)) {}

  fs::path path;
  std::string encoding;  // Empty: UTF-8

  // For a pipe whose writer may wait for answers. It is called before each wait for the writer.
  std::function<void()> on_pause;
};

// The file's bytes, decompressed, and turned into UTF-8 if it has another encoding.
Bytes open_stream(const TextFile& file);

// All of them, or an InputError if there are more than `limit`.
std::string read_stream(const TextFile& file, size_t limit);

}  // namespace qestrel
