#include "shard/reader.h"

#include <algorithm>

#include "shard/hdf5_file.h"
#include "support/text.h"

namespace qestrel {

ShardReader::ShardReader(fs::path folder, const Manifest& manifest, const Split& split)
    : folder_(std::move(folder)),
      vocabulary_size_(manifest.vocabulary_size),
      files_(split.files),
      verified_(files_.size()) {
  for (size_t index = 0; index < files_.size(); ++index) {
    const ShardFile& file = files_[index];
    const fs::path path = folder_ / file.name;
    if (!fs::is_regular_file(path)) throw InputError("{} is missing; the manifest lists it", path.string());
    if (const auto bytes = int64_t(fs::file_size(path)); bytes != file.bytes) {
      throw InputError("{} is damaged: it has {} bytes and the manifest says {}", path.string(),
                       with_commas(bytes), with_commas(file.bytes));
    }
    int64_t first = 0;
    for (const int64_t tokens : file.block_tokens) {
      places_.push_back({index, first});
      sizes_.push_back({std::min(manifest.block_pairs, file.pairs - first), tokens});
      first += sizes_.back().pairs;
    }
  }
}

std::vector<Pair> ShardReader::read(size_t block) {
  const fs::path path = verified(places_[block].file);
  std::vector<Pair> pairs = read_hdf5(path, places_[block].first_pair, sizes_[block].pairs);
  const auto unknown = [&](int32_t piece) { return piece < 0 || piece >= vocabulary_size_; };
  for (const Pair& pair : pairs) {
    if (std::ranges::any_of(pair.source, unknown) || std::ranges::any_of(pair.target, unknown)) {
      throw InputError("{} holds pieces that its vocabulary lacks", path.string());
    }
  }
  return pairs;
}

void ShardReader::verify_all() {
  for (size_t file = 0; file < files_.size(); ++file) verified(file);
}

fs::path ShardReader::verified(size_t file) {
  fs::path path = folder_ / files_[file].name;
  if (!verified_[file]) require_checksum(path, files_[file].checksum);
  verified_[file] = true;
  return path;
}

}  // namespace qestrel
