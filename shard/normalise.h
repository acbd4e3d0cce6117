#pragma once

#include <string>
#include <string_view>

namespace qestrel {

// Stored with every vocabulary. Any change to what normalise() returns needs a new version.
constexpr int kNormaliserVersion = 1;

// Makes raw and Moses-tokenised text the same: undoes Moses's escapes, composes accents (NFC), folds
// typographic quotes and dashes, and splits every mark that is no letter or digit into a token of its own.
// Tokens are separated by one space. `text` must be valid UTF-8.
std::string normalise(std::string_view text);

// The same, after what `tokens` holds.
void append_normalised(std::string_view text, std::string& tokens);

// The lower-cased letters and digits: what is left to tell that two sentences are the same one.
std::string letters_and_digits(std::string_view normalised);

}  // namespace qestrel
