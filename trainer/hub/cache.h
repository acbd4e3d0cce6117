#pragma once

#include <string>

#include "support/files.h"

namespace qestrel {

// Whether `name` is nothing on this machine, and has the form of a Hugging Face model's name.
bool is_hub_name(const fs::path& name);

// The path of a model's file in the standard Hugging Face cache, where it is downloaded if it is missing.
// All files of a model come from one commit, which is that of the first. Throws InputError with the cause.
fs::path hub_file(const std::string& name, const std::string& file);

}  // namespace qestrel
