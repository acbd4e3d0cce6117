#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/byte_stream.h"

namespace qestrel {

// An option's values for all inputs of a command, and other values for some inputs by name.
class PerInput {
 public:
  using Values = std::vector<std::string>;

  // `words` are [VALUES] [INPUT VALUES]..., with `count` values each time.
  void set(const std::string& option, const Values& words, size_t count);

  Values of(const fs::path& input) const;  // Empty if there are none
  std::optional<double> number_of(const fs::path& input) const;
  bool names(const fs::path& input) const;
  const std::map<fs::path, Values>& all() const { return values_; }

  // Refuses a name that is none of the inputs, nor with `or_a_file` an input and an ending.
  void require_among(const std::vector<fs::path>& inputs, bool or_a_file = false) const;

 private:
  std::string option_;
  std::map<fs::path, Values> values_;  // Those for all stand under ""
};

// What the user says about the text files of a command.
struct ReadOptions {
  PerInput encoding;
  PerInput columns;                // Of tables, by name or number
  std::function<void()> on_pause;  // As in TextFile

  // `path` is `input` or one of its files.
  TextFile file(const fs::path& path, const fs::path& input) const;
  TextFile file(const fs::path& input) const { return file(input, input); }

  void require_among(const std::vector<fs::path>& inputs) const;
};

}  // namespace qestrel
