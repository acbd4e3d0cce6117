#pragma once

#include <functional>

#include "shard/sources.h"
#include "shard/tally.h"

namespace qestrel {

// The pair is normalised, unless it is no text, too long or incomplete.
using CleanVisitor = std::function<void(const RawPair& pair, Fate fate)>;

// Judges each pair on its own, and gives `visit` all of them in order, on the caller's thread.
// Throws InputError if so many are no text that the encoding must be wrong.
void clean_corpus(const Corpus& corpus, const SourceSet& excluded, size_t threads, const CleanVisitor& visit);

// Without cleaning, but with the same InputError. The flag says whether the pair is whole text of usual
// length.
void read_as_written(const Corpus& corpus, const std::function<void(const RawPair&, bool)>& visit);

}  // namespace qestrel
