#pragma once

// Shows where in a text its tags belong.

#include <string>
#include <vector>

#include "support/tags.h"

namespace qestrel {

// Places count Unicode code points from 0, and `end` is the first after the span.
struct Span {
  std::string_view text;
  int64_t start = 0;
  int64_t end = 0;
};

std::vector<Span> word_spans(std::string_view text);

// Before, between and after the words.
std::vector<Span> gap_spans(const std::vector<Span>& words);

// The translation with its BAD words in red or else in [brackets], and [+] for a BAD gap. Characters that
// would control a terminal are replaced.
std::string marked(std::string_view translation, const ByKind<Tags>& tags, bool colour);

}  // namespace qestrel
