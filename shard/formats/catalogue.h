#pragma once

#include "shard/formats/formats.h"

namespace qestrel {

// Turns the messages of a gettext catalogue into pairs, as its header's language and encoding say.
// Without a language there, the originals are the English side, or else the source.
class Catalogue {
 public:
  // `encoding` is that of the messages' bytes. If it is empty, the header's counts.
  Catalogue(const CorpusFiles& corpus, std::string encoding, const PairVisitor& visit);

  // The source is the original, and the header is the message whose original is empty.
  void add(RawPair message);

 private:
  void read_header(std::string_view header);

  const CorpusFiles& corpus_;
  std::string encoding_;
  const PairVisitor& visit_;
  bool reversed_;
};

}  // namespace qestrel
