#include "launch/options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>
#include <sstream>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

namespace po = boost::program_options;

std::string with_default(const std::string& help, const auto& value) {
  return fmt::format("{} (default {})", help, value);
}

template <class T>
Options::Option numeric(const std::string& name, T& field, Options::Range range, const std::string& help) {
  const auto within = [range](T value) {
    return double(value) >= range.least && double(value) <= range.most;
  };
  const auto store = [=, &field](const Arguments& words) {
    const std::string& word = words.front();
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), field);
    if (error == std::errc() && end == word.data() + word.size() && within(field)) return;
    const std::string upper = range.most < Options::Range{}.most ? fmt::format("to {}", range.most) : "up";
    throw InputError("--{} takes a {}number from {} {}, not {}", name, std::is_integral_v<T> ? "whole " : "",
                     range.least, upper, excerpt(word));
  };
  return {name, std::is_integral_v<T> ? "N" : "X", within(field) ? with_default(help, field) : help, store};
}

po::options_description describe(const std::vector<Options::Option>& options, bool with_positional) {
  po::options_description description(110, 70);
  for (const auto& option : options) {
    if (option.is_positional && !with_positional) continue;
    po::typed_value<Arguments>* value = po::value<Arguments>()->value_name(option.value_name);
    if (option.value_name.empty()) value->zero_tokens();
    if (option.many) value->multitoken();
    description.add_options()(option.name.c_str(), value, option.help.c_str());
  }
  return description;
}

}  // namespace

Options::Option& Options::Option::required() {
  is_required = true;
  return *this;
}

Options::Option& Options::Option::required_unless(const std::string& other) {
  return excludes(other).required();
}

Options::Option& Options::Option::excludes(const std::string& other) {
  alternative = other;
  return *this;
}

Options::Option& Options::Option::needs(const std::string& other) {
  companion = other;
  return *this;
}

Options::Option& Options::Option::positional() {
  is_positional = true;
  return required();
}

Options::Option& Options::add(Option option) { return options_.emplace_back(std::move(option)); }

const Options::Option* Options::find(const std::string& name) const {
  const auto found = std::ranges::find(options_, name, &Option::name);
  return found == options_.end() ? nullptr : &*found;
}

Options::Option& Options::flag(const std::string& name, bool& field, const std::string& help) {
  return add({name, "", help, [&field](const Arguments&) { field = true; }});
}

Options::Option& Options::path(const std::string& name, const std::string& value_name, Path& field,
                               const std::string& help) {
  return add({name, value_name, field.empty() ? help : with_default(help, field.string()),
              [&field](const Arguments& words) { field = words.front(); }});
}

Options::Option& Options::paths(const std::string& name, const std::string& value_name,
                                std::vector<Path>& field, const std::string& help) {
  return add({name, value_name + "...", help,
              [&field](const Arguments& words) { field.assign(words.begin(), words.end()); }, true});
}

Options::Option& Options::text(const std::string& name, std::string& field) {
  return add({name, "TEXT", "", [&field](const Arguments& words) { field = words.front(); }});
}

Options::Option& Options::texts(const std::string& name, Arguments& field) {
  return add({name, "TEXT...", "", [&field](const Arguments& words) { field = words; }, true});
}

Options::Option& Options::choice(const std::string& name, std::string& field, const Arguments& choices,
                                 const std::string& help) {
  const auto store = [=, &field](const Arguments& words) {
    field = words.front();
    if (std::ranges::contains(choices, field)) return;
    throw InputError("--{} takes one of {}, not {}", name, fmt::join(choices, ", "), excerpt(field));
  };
  return add({.name = name,
              .value_name = fmt::to_string(fmt::join(choices, "|")),
              .help = field.empty() ? help : with_default(help, field),
              .store = store,
              .choices = choices});
}

Options::Option& Options::integer(const std::string& name, int64_t& field, Range range,
                                  const std::string& help) {
  return add(numeric(name, field, range, help));
}

Options::Option& Options::number(const std::string& name, double& field, Range range,
                                 const std::string& help) {
  return add(numeric(name, field, range, help));
}

Options::Option& Options::number(const std::string& name, std::optional<double>& field,
                                 const std::string& help) {
  return add({name, "X", help, [name, &field](const Arguments& words) {
                field = parse_number(words.front());
                if (!field) throw InputError("--{} takes a number, not {}", name, excerpt(words.front()));
              }});
}

void Options::parse(const Arguments& arguments) const try {
  const po::options_description description = describe(options_, true);
  const int style = po::command_line_style::allow_long | po::command_line_style::long_allow_adjacent |
                    po::command_line_style::long_allow_next;
  auto given = po::command_line_parser(arguments).options(description).style(style).run().options;
  const auto positional = std::ranges::find_if(options_, &Option::is_positional);
  for (auto& word : given) {
    if (!word.string_key.empty()) continue;
    if (positional == options_.end()) throw InputError("unexpected argument {}", excerpt(word.value.front()));
    word.string_key = positional->name;
  }
  for (const Option& option : options_) {
    const std::string shown = option.is_positional ? option.value_name : "--" + option.name;
    Arguments words;
    int times = 0;
    for (const auto& use : given) {
      if (use.string_key != option.name) continue;
      words.append_range(use.value);
      ++times;
    }
    const auto has = [&](const std::string& name) {
      return std::ranges::count(given, name, &po::option::string_key) > 0;
    };
    if (times > 0 && !option.companion.empty() && !has(option.companion))
      throw InputError("{} needs --{}", shown, option.companion);
    const bool replaced = has(option.alternative);
    if (times > 0 && replaced) throw InputError("give {} or --{}, not both", shown, option.alternative);
    if (times == 0 && option.is_required && !replaced) throw InputError("{} is required", shown);
    if (times > 1 && !option.many) throw InputError("{} is given more than once", shown);
    if (std::ranges::any_of(words,
                            [](const std::string& word) { return word.empty() || word.starts_with("--"); })) {
      throw InputError("{} needs a value", shown);
    }
    if (times > 0) option.store(words);
  }
} catch (const po::error& error) {
  throw InputError("{}", error.what());
}

std::string Options::help() const {
  std::ostringstream text;
  for (const Option& option : options_) {
    if (option.is_positional) text << "  " << option.value_name << ": " << option.help << "\n\n";
  }
  text << describe(options_, false);
  return text.str();
}

}  // namespace qestrel
