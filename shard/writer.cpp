#include "shard/writer.h"

#include "shard/hdf5_file.h"
#include "support/hash.h"

namespace qestrel {

ShardWriter::ShardWriter(fs::path folder, std::string name, const Manifest& manifest)
    : folder_(std::move(folder)),
      name_(std::move(name)),
      vocabulary_size_(manifest.vocabulary_size),
      block_pairs_(manifest.block_pairs) {}

void ShardWriter::add(Pair pair) {
  constexpr int64_t kFileBlocks = 128;  // About 35 MB, so a reader checks a file's checksum in no time
  pairs_.push_back(std::move(pair));
  if (std::ssize(pairs_) == kFileBlocks * block_pairs_) write_file();
}

Split ShardWriter::finish() {
  if (!pairs_.empty()) write_file();
  split_.content_hash = to_hex(content_hash_);
  return split_;
}

void ShardWriter::write_file() {
  ShardFile file;
  file.name = fmt::format("{}-{:05}.h5", name_, split_.files.size());
  write_hdf5(folder_ / file.name, pairs_, vocabulary_size_, Manifest::kFormat.version);
  file.bytes = int64_t(fs::file_size(folder_ / file.name));
  file.checksum = file_checksum(folder_ / file.name);
  for (const Pair& pair : pairs_) {
    if (file.pairs++ % block_pairs_ == 0) file.block_tokens.push_back(0);
    file.block_tokens.back() += pair.tokens();
    split_.tokens += pair.tokens();
    content_hash_ += hash_pieces(pair);
  }
  split_.pairs += file.pairs;
  split_.files.push_back(std::move(file));
  pairs_.clear();
}

}  // namespace qestrel
