#pragma once

#include <string>
#include <string_view>

namespace qestrel {

// Makes ordinary text of normalised text, by taking out the spaces that writers do not put around marks.
// It goes by rule, since normalise() keeps no record of them, and normalise() gives the same tokens back.
std::string detokenise(std::string_view normalised);

}  // namespace qestrel
