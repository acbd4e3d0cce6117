#include "shard/manifest.h"

namespace qestrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShardFile, name, bytes, checksum, pairs, block_tokens)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Split, pairs, tokens, content_hash, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, languages, vocabulary_size, vocabulary_checksum, normaliser,
                                   block_pairs, settings, corpora, train, dev)

Manifest Manifest::read(const fs::path& folder) {
  if (!fs::exists(folder / kFileName)) {
    throw InputError("{} holds no shards: {} is missing. Make them with qestrel shard", folder.string(),
                     kFileName);
  }
  return read_stored_as<Manifest>(folder / kFileName, kFormat);
}

void Manifest::write(const fs::path& folder) const { write_stored(folder / kFileName, kFormat, *this); }

}  // namespace qestrel
