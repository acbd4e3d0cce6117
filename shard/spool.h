#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "shard/clean.h"

namespace qestrel {

// Shuffles and de-duplicates more pairs than fit in memory. Each goes to a file chosen by its hash, and
// each file is read back sorted by hash. So the order depends on the pairs alone, and equal ones meet.
class Spool {
 public:
  struct Entry {
    uint64_t hash;
    uint32_t corpus;
    std::string_view source;
    std::string_view target;
    bool duplicate = false;  // The entry before it has the same text
  };

  explicit Spool(fs::path folder);  // Creates the folder, and removes it in the end
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  void add(const TextPair& pair, uint32_t corpus);

  // Gives `visit` all entries, a file's worth at a time, until it returns false.
  void read(const std::function<bool(std::span<const Entry>)>& visit);

 private:
  fs::path folder_;
  std::vector<File> files_;
};

}  // namespace qestrel
