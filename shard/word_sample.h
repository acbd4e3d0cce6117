#pragma once

#include <map>
#include <string>

#include "shard/spool.h"

namespace qestrel {

// The words to learn a vocabulary from, with their counts in a million of the spool's pairs.
std::map<std::string, int64_t> sample_words(Spool& spool);

}  // namespace qestrel
