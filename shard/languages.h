#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/table.h"

namespace qestrel {

struct Languages {
  std::string source;
  std::string target;
};

// How well a file's language tag fits a wanted one: 2 if they are equal, 1 if one only adds a region or
// script to the other (en-US and en), and otherwise 0. Letter case, and _ for -, make no difference.
int language_fit(std::string_view tag, std::string_view wanted);

// For a file whose sides have these tags: whether they stand as target and source. An empty tag is unknown.
// Throws InputError if the file is about other languages.
bool is_reversed(const Languages& tags, const Languages& wanted, const fs::path& file);

bool is_language_code(std::string_view code);  // Of two letters

// The languages in a name such as europarl-v9.de-en.tsv, in its order: the wanted ones, or else any two.
std::optional<Languages> languages_in_name(const fs::path& file, const Languages& wanted);

// The column that a header calls by the language's code or name, or else as it does `role`.
Column language_column(const std::string& language, const Column& role);

}  // namespace qestrel
