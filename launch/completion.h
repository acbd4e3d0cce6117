#pragma once

#include "launch/options.h"

namespace qestrel {

// What the last of the words after "qestrel" may become. None, where a file's name or a number belongs.
Arguments completions(const Arguments& words);

}  // namespace qestrel
