#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "support/error.h"
#include "support/files.h"

namespace qestrel {

using Json = nlohmann::ordered_json;

// The kind of a stored JSON file, and the newest version of it that this build reads and writes.
struct Format {
  std::string_view name;
  int version;
};

// The file is sound, but a later release wrote it.
class NewerFormat : public InputError {
 public:
  using InputError::InputError;
};

// Copying, comparing and printing JSON all recurse, so its depth has a limit.
bool is_shallow_json(std::string_view text);

// Text that is not JSON, or is nested too deep, gives a value that is no object.
template <class Value = Json>
Value parse_json(std::string_view text) {
  return is_shallow_json(text) ? Value::parse(text, nullptr, false) : Value();
}

Json read_json(const fs::path& path);

void write_stored(const fs::path& path, Format format, const Json& fields);

// Refuses a file that is damaged, of another kind or of a newer version.
Json read_stored(const fs::path& path, Format format);

// The same, as a struct. A missing or mistyped field is an InputError too.
template <class T>
T read_stored_as(const fs::path& path, Format format) {
  try {
    return read_stored(path, format).get<T>();
  } catch (const Json::exception& error) {
    throw InputError("{} is damaged: {}", path.string(), error.what());
  }
}

// Refuses to go on with `out` if it was made with other settings, and names each difference.
void require_same_settings(const fs::path& out, const Json& stored, const Json& given);

// Whether the folder of `record` holds `what` with these settings. Refuses one that holds anything else.
bool holds_already(const fs::path& record, Format format, const Json& settings, std::string_view what);

// Refuses a stored file whose bytes are not those that were written.
void require_checksum(const fs::path& path, std::string_view checksum);

}  // namespace qestrel
