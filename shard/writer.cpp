#include "shard/writer.h"

#include <utility>

#include "shard/hdf5_file.h"
#include "support/hash.h"

namespace qestrel {

ShardWriter::ShardWriter(fs::path folder, std::string name, const Manifest& manifest)
    : folder_(std::move(folder)),
      name_(std::move(name)),
      vocabulary_size_(manifest.vocabulary_size),
      block_pairs_(manifest.block_pairs) {}

void ShardWriter::add(std::span<const int32_t> source, std::span<const int32_t> target) {
  constexpr int64_t kFileBlocks = 128;  // About 35 MB, so a reader checks a file's checksum in no time
  if (pairs_.size() % block_pairs_ == 0) block_tokens_.push_back(0);
  pairs_.source.pieces.append_range(source);
  pairs_.target.pieces.append_range(target);
  pairs_.end_pair();
  const auto tokens = int64_t(source.size() + target.size());
  block_tokens_.back() += tokens;
  split_.tokens += tokens;
  ++split_.pairs;
  content_hash_ += hash_pieces(source, target);
  if (pairs_.size() == kFileBlocks * block_pairs_) write_file();
}

Split ShardWriter::finish() {
  if (pairs_.size() > 0) write_file();
  split_.content_hash = to_hex(content_hash_);
  return split_;
}

void ShardWriter::write_file() {
  ShardFile file;
  file.name = fmt::format("{}-{:05}.h5", name_, split_.files.size());
  write_hdf5(folder_ / file.name, pairs_, vocabulary_size_, Manifest::kFormat.version);
  file.bytes = int64_t(fs::file_size(folder_ / file.name));
  file.checksum = file_checksum(folder_ / file.name);
  file.pairs = pairs_.size();
  file.block_tokens = std::exchange(block_tokens_, {});
  split_.files.push_back(std::move(file));
  for (PackedPairs::Side* side : {&pairs_.source, &pairs_.target}) {
    side->pieces.clear();
    side->offsets.resize(1);
  }
}

}  // namespace qestrel
