#pragma once

#include <string>
#include <vector>

#include "shard/manifest.h"

namespace qestrel {

// Writes the pairs of one split to NAME-00000.h5 and on, and keeps the manifest's account of them.
class ShardWriter {
 public:
  ShardWriter(fs::path folder, std::string name, const Manifest& manifest);

  void add(std::span<const int32_t> source, std::span<const int32_t> target);
  Split finish();

 private:
  void write_file();

  fs::path folder_;
  std::string name_;
  int64_t vocabulary_size_;
  int64_t block_pairs_;
  PackedPairs pairs_;
  std::vector<int64_t> block_tokens_;
  uint64_t content_hash_ = 0;
  Split split_;
};

}  // namespace qestrel
