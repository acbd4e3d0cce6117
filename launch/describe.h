#pragma once

#include "support/stored.h"

namespace qestrel {

// The facts about a folder of shards, a run, a model or a recipe's stages. Shards and models are checked
// against their checksums.
Json describe(const fs::path& path);

}  // namespace qestrel
