#include "trainer/data/segment.h"

#include "support/error.h"
#include "support/text.h"

namespace qestrel {

Sentence Segment::encode(Tokeniser& tokeniser) const {
  Sentence sentence = tokeniser.encode(text);
  if (std::ssize(sentence.pieces) > kMaxPieces) {
    throw InputError("{}: the segment has {} pieces and the limit is {}; split it into sentences", where,
                     with_commas(std::ssize(sentence.pieces)), with_commas(kMaxPieces));
  }
  return sentence;
}

}  // namespace qestrel
