#include "support/stored.h"

#include <fmt/ranges.h>

#include <vector>

#include "support/byte_stream.h"
#include "support/hash.h"
#include "support/staged.h"

namespace qestrel {
namespace {

constexpr size_t kMaxJsonBytes = 256 << 20;
constexpr int kMaxJsonDepth = 64;

void list_differences(const std::string& name, const Json& stored, const Json& given,
                      std::vector<std::string>& found) {
  if (stored.is_object() && given.is_object()) {
    Json keys = stored;
    keys.update(given);
    for (const auto& item : keys.items()) {
      const std::string& key = item.key();
      list_differences(name.empty() ? key : fmt::format("{} {}", name, key), stored.value(key, Json()),
                       given.value(key, Json()), found);
    }
  } else if (stored != given) {
    const auto shown = [](const Json& value) { return value.is_null() ? "absent" : value.dump(); };
    found.push_back(fmt::format("{} was {} and is now {}", name, shown(stored), shown(given)));
  }
}

}  // namespace

bool is_shallow_json(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxJsonDepth; ++i) {
    const char byte = text[i];
    if (in_string && byte == '\\') ++i;
    if (byte == '"') in_string = !in_string;
    if (!in_string && (byte == '[' || byte == '{')) ++depth;
    if (!in_string && (byte == ']' || byte == '}')) --depth;
  }
  return depth <= kMaxJsonDepth;
}

Json read_json(const fs::path& path) { return parse_json(read_stream(path, kMaxJsonBytes)); }

void write_stored(const fs::path& path, Format format, const Json& fields) {
  Json json = {{"format", format.name}, {"format_version", format.version}};
  json.update(fields);
  write_file(path, json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
}

Json read_stored(const fs::path& path, Format format) {
  Json json = read_json(path);
  if (!json.is_object()) throw InputError("{} is damaged: it is not valid JSON", path.string());
  if (json.value("format", Json()) != format.name || !json.value("format_version", Json()).is_number()) {
    throw InputError("{} is not a {} file", path.string(), format.name);
  }
  if (json["format_version"] > format.version) {
    throw NewerFormat("{} has {} format version {}, and this Qestrel reads up to version {}; upgrade Qestrel",
                      path.string(), format.name, json["format_version"].dump(), format.version);
  }
  return json;
}

void require_same_settings(const fs::path& out, const Json& stored, const Json& given) {
  std::vector<std::string> differences;
  list_differences("", stored, given, differences);
  if (differences.empty()) return;
  throw InputError("{} was made with other settings or data: {}. Choose another --out, or remove it",
                   out.string(), fmt::join(differences, "; "));
}

bool holds_already(const fs::path& record, Format format, const Json& settings, std::string_view what) {
  const bool exists = fs::exists(record);
  if (exists) require_same_settings(record.parent_path(), read_stored(record, format)["settings"], settings);
  if (!exists) require_unused(record.parent_path(), what);
  return exists;
}

void require_checksum(const fs::path& path, std::string_view checksum) {
  if (file_checksum(path) != checksum) {
    throw InputError("{} is damaged or was replaced: its checksum does not match", path.string());
  }
}

}  // namespace qestrel
