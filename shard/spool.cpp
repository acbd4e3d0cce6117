#include "shard/spool.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "support/hash.h"

namespace qestrel {
namespace {

constexpr int kFileBits = 8;

struct Header {
  uint64_t hash;
  uint64_t corpus;
  uint32_t source_bytes;
  uint32_t target_bytes;
};

std::vector<Spool::Entry> sorted_entries(std::string_view bytes) {
  std::vector<Spool::Entry> entries;
  while (!bytes.empty()) {
    Header header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    bytes.remove_prefix(sizeof header);
    entries.push_back({header.hash, uint32_t(header.corpus), bytes.substr(0, header.source_bytes),
                       bytes.substr(header.source_bytes, header.target_bytes)});
    bytes.remove_prefix(header.source_bytes + header.target_bytes);
  }
  std::ranges::sort(entries, {},
                    [](const auto& e) { return std::tie(e.hash, e.source, e.target, e.corpus); });
  for (size_t i = 1; i < entries.size(); ++i) {
    entries[i].duplicate =
        entries[i].source == entries[i - 1].source && entries[i].target == entries[i - 1].target;
  }
  return entries;
}

}  // namespace

Spool::Spool(fs::path folder) : folder_(std::move(folder)) {
  fs::create_directory(folder_);
  for (int i = 0; i < 1 << kFileBits; ++i) files_.push_back(File::create(folder_ / std::to_string(i)));
}

Spool::~Spool() {
  files_.clear();  // NFS cannot remove a folder with open files
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Spool::add(const TextPair& pair, uint32_t corpus) {
  const Header header = {hash_text(pair.target, hash_text(pair.source)), corpus, uint32_t(pair.source.size()),
                         uint32_t(pair.target.size())};
  File& file = files_[header.hash >> (64 - kFileBits)];
  file.write({reinterpret_cast<const char*>(&header), sizeof header});
  file.write(pair.source);
  file.write(pair.target);
}

void Spool::read(const std::function<bool(std::span<const Entry>)>& visit) {
  for (size_t i = 0; i < files_.size(); ++i) {
    files_[i].flush();
    const std::string bytes = read_file(folder_ / std::to_string(i));
    if (!visit(sorted_entries(bytes))) return;
  }
}

}  // namespace qestrel
