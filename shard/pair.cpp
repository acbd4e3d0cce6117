#include "shard/pair.h"

#include "support/hash.h"

namespace qestrel {

int64_t count_tokens(std::span<const Pair> pairs) {
  int64_t tokens = 0;
  for (const Pair& pair : pairs) tokens += pair.tokens();
  return tokens;
}

uint64_t hash_pieces(std::span<const int32_t> source, std::span<const int32_t> target) {
  return hash_values(target, hash_values(source));
}

}  // namespace qestrel
