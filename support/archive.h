#pragma once

// Compressed files and archives. An archive counts as a folder: dev.tgz/dev/newstest2013.en names a member.

#include <set>

#include "support/byte_stream.h"

namespace qestrel {

// The bytes of a file, a member or standard input ("-"), with gzip, xz, bzip2 or zstd undone.
Bytes open_unpacked(const TextFile& file);

// The file that `path` lies in, or else `path` itself.
fs::path outer_file(const fs::path& path);

// Whether `path` is a tar or zip file, going by its name.
bool is_archive(const fs::path& path);

// The files in an archive, each as ARCHIVE/MEMBER. Reads all of it, so a damaged one is refused.
std::set<fs::path> members_of(const fs::path& archive);

}  // namespace qestrel
