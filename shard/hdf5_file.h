#pragma once

#include <vector>

#include "shard/pair.h"
#include "support/files.h"

namespace qestrel {

// A shard file has four datasets. Sentence i of the source side is
// source_pieces[source_offsets[i] : source_offsets[i + 1]], and likewise for the target.

void write_hdf5(const fs::path& path, const PackedPairs& pairs, int64_t vocabulary_size, int format_version);

std::vector<Pair> read_hdf5(const fs::path& path, size_t first, size_t count);

std::string hdf5_version();

}  // namespace qestrel
