#pragma once

#include "shard/corpus.h"

namespace qestrel {

// A compiled gettext catalogue (.mo) in UTF-8. Its originals are the English side, or else the source.
Corpus gettext_catalogue(const fs::path& path, const Languages& languages);

}  // namespace qestrel
