#include "shard/manifest.h"

#include <algorithm>

namespace qestrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShardFile, name, bytes, checksum, pairs, block_tokens)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Split, pairs, tokens, content_hash, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, languages, vocabulary_size, vocabulary_checksum, normaliser,
                                   block_pairs, settings, corpora, train, dev)

namespace {

// Readers allocate, and plan batches, by these counts.
bool adds_up(const Split& split, int64_t block_pairs) {
  int64_t pairs = 0;
  int64_t tokens = 0;
  for (const ShardFile& file : split.files) {
    if (file.name.find_first_of(std::string("/\0", 2)) != std::string::npos || file.name.size() > 100)
      return false;
    if (file.pairs < 1 || (file.pairs - 1) / block_pairs + 1 != std::ssize(file.block_tokens)) return false;
    for (int64_t left = file.pairs; const int64_t block : file.block_tokens) {
      const int64_t in_block = std::min(left, block_pairs);
      if (block < 2 * in_block || block > 2 * kMaxPieces * in_block) return false;
      left -= in_block;
      tokens += block;
    }
    pairs += file.pairs;
  }
  return pairs == split.pairs && tokens == split.tokens;
}

bool is_sound(const Manifest& manifest) {
  return manifest.block_pairs > 0 && manifest.block_pairs <= 1 << 16 && manifest.languages.size() == 2 &&
         manifest.settings.is_object() && manifest.train.pairs > 0 &&
         adds_up(manifest.train, manifest.block_pairs) && adds_up(manifest.dev, manifest.block_pairs);
}

}  // namespace

Manifest Manifest::read(const fs::path& folder) {
  if (!fs::exists(folder / kFileName)) {
    throw InputError("{} holds no shards: {} is missing. Make them with qestrel shard", folder.string(),
                     kFileName);
  }
  auto manifest = read_stored_as<Manifest>(folder / kFileName, kFormat);
  if (!is_sound(manifest))
    throw InputError("{} is damaged: its counts do not add up", (folder / kFileName).string());
  return manifest;
}

void Manifest::write(const fs::path& folder) const { write_stored(folder / kFileName, kFormat, *this); }

}  // namespace qestrel
