#pragma once

#include <string>

#include "shard/encoder.h"
#include "support/lines.h"

namespace qestrel {

// A sentence as text. The members of an ensemble, and a translator, each cut it into their own pieces.
struct Segment {
  std::string text;
  std::string where;  // "train.mt, line 12"

  // Throws InputError if it has more than kMaxPieces.
  Sentence encode(Encoder& encoder) const;
};

inline Segment segment_of(const Field& field) { return {field.text(), field.where()}; }

struct SegmentPair {
  Segment source;
  Segment translation;
};

}  // namespace qestrel
