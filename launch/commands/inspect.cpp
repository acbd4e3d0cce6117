#include <fmt/ranges.h>

#include <memory>

#include "launch/command.h"
#include "launch/describe.h"
#include "support/text.h"

namespace qestrel {
namespace {

std::string plain(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_integer()) return with_commas(value.get<int64_t>());
  if (value.is_number()) return fmt::format("{:.5g}", value.get<double>());
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [key, part] : value.items())
    parts.push_back((value.is_object() ? key + ' ' : "") + plain(part));
  const bool rows = value.is_array() && fmt::to_string(fmt::join(parts, ", ")).size() > 60;
  return fmt::to_string(fmt::join(parts, rows ? fmt::format("\n{:18}", "") : ", "));
}

}  // namespace

Action inspect_command(Options& options) {
  struct Given {
    fs::path path;
    bool json = false;
  };
  auto given = std::make_shared<Given>();
  options.path("path", "PATH", given->path, "A folder of shards, of a model, of a run, or a recipe's --out")
      .positional();
  options.flag("json", given->json, "Print one JSON object");
  return {[given](const World& world) {
    world.on_root_at_length([&] {
      const Json description = describe(given->path);
      if (given->json) return print_result(description.dump() + '\n');
      for (const auto& [key, value] : description.items())
        print_result(fmt::format("{:<18}{}\n", key, plain(value)));
    });
  }};
}

}  // namespace qestrel
