#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace qestrel {

struct TextPair {
  std::string source;
  std::string target;
};

// A good translation with errors made on purpose, and labels that say where and how many.
struct Damaged {
  std::string translation;
  std::string tags;  // OK or BAD for each word
  double hter = 0;   // The edits made, over the good translation's length, at most 1
};

// Replaces, drops and inserts words of `pair.target`. Wrong words come from `pair.source` and from the
// targets of `others`. The same `key` gives the same errors.
Damaged damage(const TextPair& pair, const std::vector<TextPair>& others, uint64_t key);

}  // namespace qestrel
