#pragma once

// Text in other encodings than UTF-8, by any name that ICU knows. What is not valid in the encoding
// becomes NUL, so that its line counts as no text. An unknown name is an InputError.

#include <string>
#include <string_view>

#include "support/byte_stream.h"

namespace qestrel {

bool is_encoding(const std::string& name);

Bytes decoded(Bytes source, const TextFile& file);
std::string decoded(std::string_view bytes, const std::string& encoding);

// For the message about bytes that are not text: "not UTF-8 text; ..."
std::string not_text(const std::string& encoding);

}  // namespace qestrel
