#include "shard/pair.h"

#include "support/hash.h"

namespace qestrel {

int64_t count_tokens(std::span<const Pair> pairs) {
  int64_t tokens = 0;
  for (const Pair& pair : pairs) tokens += pair.tokens();
  return tokens;
}

uint64_t hash_pieces(const Pair& pair) {
  return hash_values<int32_t>(pair.target, hash_values<int32_t>(pair.source));
}

}  // namespace qestrel
