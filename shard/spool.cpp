#include "shard/spool.h"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace qestrel {
namespace {

constexpr int kLevelBits = 8;
constexpr int kLastLevel = 64 / kLevelBits - 1;

struct Header {
  uint64_t hash;
  int64_t line;
  uint32_t corpus;
  uint32_t copy;
  uint32_t source_bytes;
  uint32_t target_bytes;
};

// Returns the bytes after the last whole entry.
std::string_view parse(std::string_view bytes, std::vector<Spool::Entry>& entries) {
  for (Header header{}; bytes.size() >= sizeof header;) {
    std::memcpy(&header, bytes.data(), sizeof header);
    const std::string_view text = bytes.substr(sizeof header);
    if (text.size() < size_t(header.source_bytes) + header.target_bytes) break;
    entries.push_back({header.hash,
                       {text.substr(0, header.source_bytes),
                        text.substr(header.source_bytes, header.target_bytes), header.line},
                       header.corpus,
                       uint16_t(header.copy)});
    bytes = text.substr(header.source_bytes + header.target_bytes);
  }
  return bytes;
}

auto identity(const Spool::Entry& entry) {
  return std::tie(entry.hash, entry.pair.source, entry.pair.target);
}

}  // namespace

Spool::Spool(fs::path folder, size_t sort_bytes, int level)
    : folder_(std::move(folder)), sort_bytes_(sort_bytes), level_(level), buckets_(1 << kLevelBits) {
  fs::create_directory(folder_);
}

Spool::~Spool() {
  buckets_.clear();  // NFS cannot remove a folder with open files
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Spool::add(const Entry& entry) {
  const RawPair& pair = entry.pair;
  const Header header = {entry.hash,
                         pair.line,
                         entry.corpus,
                         entry.copy,
                         uint32_t(pair.source.size()),
                         uint32_t(pair.target.size())};
  const size_t number = entry.hash << (level_ * kLevelBits) >> (64 - kLevelBits);
  Bucket& bucket = buckets_[number];
  bucket.tail.append(reinterpret_cast<const char*>(&header), sizeof header)
      .append(pair.source)
      .append(pair.target);
  if (bucket.tail.size() < std::min<size_t>(sort_bytes_, 60 << 10)) return;
  if (!bucket.file) bucket.file = File::append(folder_ / std::to_string(number));
  bucket.file->write(bucket.tail);
  bucket.file->flush();
  bucket.file_bytes += bucket.tail.size();
  bucket.tail.clear();
}

// Gives `visit` the bucket's entries in the order of their arrival.
bool Spool::read_parts(size_t number, size_t part_bytes,
                       const std::function<bool(std::shared_ptr<Sorted>)>& visit) {
  const Bucket& bucket = buckets_[number];
  std::optional<File> file;
  if (bucket.file_bytes > 0) file = File::open(folder_ / std::to_string(number));
  std::string rest;
  for (size_t left = bucket.file_bytes; true;) {
    auto part = std::make_shared<Sorted>();
    const size_t wanted = std::min(left, part_bytes);
    left -= wanted;
    part->bytes.reserve(rest.size() + wanted + bucket.tail.size());
    part->bytes.append(rest).resize(rest.size() + wanted);
    if (file && file->read(std::span(part->bytes).last(wanted)) != wanted)
      throw std::runtime_error("the temporary files in " + folder_.string() + " were changed");
    if (left == 0) part->bytes += bucket.tail;
    rest = parse(part->bytes, part->entries);
    if (!part->entries.empty() && !visit(std::move(part))) return false;
    if (left == 0) return true;
  }
}

// A bucket comes in several parts only at the last level, where all its hashes are the same.
bool Spool::read_sorted(size_t bucket, const Visitor& visit) {
  std::shared_ptr<Sorted> earlier;
  return read_parts(bucket, sort_bytes_, [&](std::shared_ptr<Sorted> part) {
    std::ranges::stable_sort(part->entries, {}, identity);
    const Entry* last = earlier ? &earlier->entries.back() : nullptr;
    for (Entry& entry : part->entries) {
      entry.duplicate = last != nullptr && identity(*last) == identity(entry);
      last = &entry;
    }
    earlier = std::move(part);
    return visit(earlier);
  });
}

bool Spool::read(const Visitor& visit) {
  for (Bucket& bucket : buckets_) bucket.file.reset();
  for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    if (buckets_[bucket].file_bytes <= sort_bytes_ || level_ == kLastLevel) {
      if (!read_sorted(bucket, visit)) return false;
      continue;
    }
    Spool finer(folder_ / "finer", sort_bytes_, level_ + 1);
    read_parts(bucket, sort_bytes_, [&](const std::shared_ptr<Sorted>& part) {
      for (const Entry& entry : part->entries) finer.add(entry);
      return true;
    });
    if (!finer.read(visit)) return false;
  }
  return true;
}

}  // namespace qestrel
