#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace qestrel {

using Arguments = std::vector<std::string>;

// A command's options. Each is bound to a field, whose value at the time is the default.
// Boost.ProgramOptions does the parsing, out of sight of the commands.
class Options {
 public:
  using Path = std::filesystem::path;

  struct Option {
    std::string name;
    std::string value_name;  // Empty for a flag
    std::string help;
    std::function<void(const Arguments&)> store;
    bool many = false;
    bool is_required = false;
    bool is_positional = false;
    std::string alternative = {};  // Another option, which may be given in place of this one
    std::string companion = {};    // Another option, without which this one has no meaning
    Arguments choices = {};        // Its values, if they are few

    Option& required();
    Option& required_unless(const std::string& other);
    Option& excludes(const std::string& other);
    Option& needs(const std::string& other);
    Option& positional();
  };

  struct Range {
    double least;
    double most = 1e15;
  };

  Option& flag(const std::string& name, bool& field, const std::string& help);
  Option& path(const std::string& name, const std::string& value_name, Path& field, const std::string& help);
  Option& paths(const std::string& name, const std::string& value_name, std::vector<Path>& field,
                const std::string& help);
  Option& choice(const std::string& name, std::string& field, const Arguments& choices,
                 const std::string& help);

  Option& text(const std::string& name, std::string& field);
  Option& texts(const std::string& name, Arguments& field);

  // A default outside the range stands for "not given", and the help does not show it.
  Option& integer(const std::string& name, int64_t& field, Range range, const std::string& help);
  Option& number(const std::string& name, double& field, Range range, const std::string& help);
  Option& number(const std::string& name, std::optional<double>& field, const std::string& help);  // Any

  Option& add(Option option);
  const Option* find(const std::string& name) const;
  const std::vector<Option>& all() const { return options_; }

  // Fills the fields. Throws InputError for anything unknown, missing or out of range.
  void parse(const Arguments& arguments) const;
  std::string help() const;

 private:
  std::vector<Option> options_;
};

}  // namespace qestrel
