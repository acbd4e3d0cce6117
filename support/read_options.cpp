#include "support/read_options.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {

void PerInput::set(const std::string& option, const Values& words, size_t count) {
  option_ = option;
  values_.clear();
  const size_t for_all = words.size() % (count + 1);
  if (for_all != 0 && for_all != count) {
    throw InputError("--{} takes {} values, for all inputs or after the name of each", option, count);
  }
  for (auto word = words.begin(); word != words.end(); word += int64_t(count)) {
    const fs::path input = word == words.begin() && for_all > 0 ? "" : *word++;
    if (!values_.emplace(input.lexically_normal(), Values(word, word + int64_t(count))).second)
      throw InputError("--{} names {} twice", option, input.string());
  }
}

PerInput::Values PerInput::of(const fs::path& input) const {
  const auto found = values_.find(names(input) ? input.lexically_normal() : "");
  return found == values_.end() ? Values() : found->second;
}

std::optional<double> PerInput::number_of(const fs::path& input) const {
  const Values values = of(input);
  return values.empty() ? std::nullopt : parse_number(values.front());
}

bool PerInput::names(const fs::path& input) const { return values_.contains(input.lexically_normal()); }

void PerInput::require_among(const std::vector<fs::path>& inputs, bool or_a_file) const {
  for (const auto& [name, values] : values_) {
    const auto is_named = [&](const fs::path& given) {
      const std::string input = given.lexically_normal();
      return name == input || (or_a_file && name.string().starts_with(input + '.'));
    };
    if (!name.empty() && std::ranges::none_of(inputs, is_named)) {
      throw InputError("--{} names {}, which is not among the inputs that it applies to", option_,
                       name.string());
    }
  }
}

TextFile ReadOptions::file(const fs::path& path, const fs::path& input) const {
  const PerInput::Values name = encoding.of(encoding.names(path) ? path : input);
  TextFile file(path, name.empty() ? "" : name.front());
  file.on_pause = on_pause;
  return file;
}

void ReadOptions::require_among(const std::vector<fs::path>& inputs) const {
  encoding.require_among(inputs, /*or_a_file=*/true);
  columns.require_among(inputs);
}

}  // namespace qestrel
