#pragma once

#include <vector>

#include "shard/manifest.h"

namespace qestrel {

// Reads one split of a folder of shards. Every file's size is checked at once, and its checksum
// before its first use, so the start does not take longer for a larger corpus.
class ShardReader final : public PairBlocks {
 public:
  ShardReader(fs::path folder, const Manifest& manifest, const Split& split);

  const std::vector<Size>& sizes() const override { return sizes_; }
  std::vector<Pair> read(size_t block) override;

  void verify_all();

 private:
  struct Place {
    size_t file;
    int64_t first_pair;
  };

  fs::path verified(size_t file);

  fs::path folder_;
  int64_t vocabulary_size_;
  std::vector<ShardFile> files_;
  std::vector<bool> verified_;
  std::vector<Place> places_;
  std::vector<Size> sizes_;
};

}  // namespace qestrel
