#pragma once

#include <string>
#include <vector>

#include "shard/pair.h"
#include "support/stored.h"

namespace qestrel {

struct ShardFile {
  std::string name;
  int64_t bytes = 0;
  std::string checksum;
  int64_t pairs = 0;
  std::vector<int64_t> block_tokens;  // Every block but the file's last has Manifest::block_pairs pairs
};

// The training pairs or the dev pairs.
struct Split {
  int64_t pairs = 0;
  int64_t tokens = 0;
  std::string content_hash;  // Of the pairs' pieces, whatever their order
  std::vector<ShardFile> files;
};

// What a folder of shards holds. It is written last, so a folder that has one is complete.
struct Manifest {
  static constexpr const char* kFileName = "manifest.json";
  static constexpr Format kFormat = {"qestrel shards", 1};

  std::vector<std::string> languages;
  int64_t vocabulary_size = 0;
  std::string vocabulary_checksum;
  int normaliser = 0;
  int64_t block_pairs = 2048;
  Json settings;  // What decided the content: the options, and the inputs' checksums
  Json corpora;   // What was kept and dropped of each
  Split train;
  Split dev;

  static Manifest read(const fs::path& folder);
  void write(const fs::path& folder) const;
};

}  // namespace qestrel
