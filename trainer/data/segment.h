#pragma once

#include <string>

#include "shard/tokeniser.h"
#include "support/lines.h"

namespace qestrel {

// A sentence as text. The members of an ensemble, and a translator, each cut it into their own pieces.
struct Segment {
  std::string text;
  std::string where;  // "train.mt, line 12"
  int64_t line = 0;

  // Throws InputError if it has more than kMaxPieces.
  Sentence encode(Tokeniser& tokeniser) const;
};

inline Segment segment_of(const Field& field) { return {field.text(), field.where(), field.line}; }

struct SegmentPair {
  Segment source;
  Segment translation;
};

}  // namespace qestrel
