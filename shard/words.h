#pragma once

// The words of normalised text, for the loops that see every word of a corpus.

#include <algorithm>
#include <string_view>

#include "support/hash.h"

namespace qestrel {

// Lets a map of strings be searched with a view.
struct WordHash {
  using is_transparent = void;
  using is_avalanching = std::true_type;

  size_t operator()(std::string_view word) const { return hash_text(word); }
};

void for_each_word(std::string_view normalised, const auto& visit) {
  while (!normalised.empty()) {
    const size_t end = std::min(normalised.find(' '), normalised.size());
    visit(normalised.substr(0, end));
    normalised.remove_prefix(std::min(end + 1, normalised.size()));
  }
}

}  // namespace qestrel
