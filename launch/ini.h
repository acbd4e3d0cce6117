#pragma once

#include <string>
#include <vector>

#include "launch/options.h"
#include "support/files.h"

namespace qestrel {

// An INI file with its order and its line numbers, which the libraries for the format do not keep.
// A value is a list of words. An indented line that is no key = value goes on with the value above it, and a
// word that starts with # or ; begins a comment. Double quotes keep a word with spaces together.
struct IniEntry {
  std::string key;
  std::vector<std::string> words;
  std::string where;
};

struct IniSection {
  std::string title;
  std::string where;
  std::vector<IniEntry> entries;
};

std::vector<IniSection> read_ini(const fs::path& path);

// Puts `where` in front of any InputError from `work`.
void at_line(const std::string& where, const std::function<void()>& work);

// Stores the entry as the option of its name, which `owner` has. Returns the same as command-line arguments.
Arguments store_entry(const IniEntry& entry, const Options& options, const std::string& owner);

}  // namespace qestrel
