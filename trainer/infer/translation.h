#pragma once

#include "support/watched_file.h"
#include "trainer/data/segment.h"
#include "trainer/model/translator.h"

namespace qestrel {

// A stored translator, from text to text.
class TextTranslator {
 public:
  TextTranslator(const StoredModel& stored, const Compute& compute, int64_t beam);

  // Throws InputError for a source that translate() would refuse.
  void check(const Segment& source) { source.encode(tokeniser_); }

  // Each rank takes its share, and all get every result: ordinary text, and empty for an empty source.
  std::vector<std::string> translate(std::span<const Segment> sources, const World& world);

 private:
  std::vector<Pieces> parts_of(const Segment& source);
  std::vector<std::string> decode(const std::vector<Pieces>& parts, const World& world) const;

  Vocabulary vocabulary_;
  Tokeniser tokeniser_;
  Translator translator_;
  WatchedFile weights_;
  int64_t beam_;
};

// Makes the first sentence of +NMT's pairs. It computes in fp32, since in bf16 a near tie between two pieces
// would go by the batch, and a score with it.
class PseudoReferences {
 public:
  PseudoReferences(const StoredModel& translator, at::Device device)
      : translation_(translator, {device, at::kFloat, /*fixed=*/device.is_cpu()}, /*beam=*/4) {}

  void check(const Segment& source) { translation_.check(source); }
  void replace_sources(std::span<SegmentPair> pairs, const World& world);

 private:
  TextTranslator translation_;
};

}  // namespace qestrel
