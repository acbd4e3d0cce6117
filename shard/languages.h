#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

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

// The languages in a name such as europarl-v9.de-en.tsv.
std::optional<Languages> languages_in_name(const fs::path& file);

// What a table's header may call the language: its code, and its name in English and in itself.
std::vector<std::string> language_headers(const std::string& language);

}  // namespace qestrel
