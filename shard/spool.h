#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "shard/corpus.h"

namespace qestrel {

// Shuffles and de-duplicates more pairs than fit in memory. Each goes to a file chosen by its hash, and
// each file is read back sorted by hash. So the order depends on the pairs alone, and equal ones meet.
class Spool {
 public:
  struct Entry {
    uint64_t hash;
    RawPair pair;
    uint32_t corpus;
    uint16_t copy = 0;       // Of a pair that is repeated on purpose
    bool duplicate = false;  // An entry before it has the same hash and text
  };

  struct Sorted {
    std::string bytes;
    std::vector<Entry> entries;
  };

  using Visitor = std::function<bool(const std::shared_ptr<const Sorted>&)>;

  // Creates the folder, and removes it in the end. A file of more than `sort_bytes` is spooled again.
  explicit Spool(fs::path folder, size_t sort_bytes = 128 << 20, int level = 0);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  void add(const Entry& entry);

  // Gives `visit` all entries, a file's worth at a time, until it returns false. Returns whether it never
  // did.
  bool read(const Visitor& visit);

 private:
  struct Bucket {
    std::optional<File> file;
    size_t file_bytes = 0;
    std::string tail;  // What is not in the file yet
  };

  bool read_parts(size_t bucket, size_t part_bytes,
                  const std::function<bool(std::shared_ptr<Sorted>)>& visit);
  bool read_sorted(size_t bucket, const Visitor& visit);

  fs::path folder_;
  size_t sort_bytes_;
  int level_;
  std::vector<Bucket> buckets_;
};

}  // namespace qestrel
