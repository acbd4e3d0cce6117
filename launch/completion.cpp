#include "launch/completion.h"

#include <algorithm>

#include "launch/command.h"
#include "launch/recipe.h"

namespace qestrel {
namespace {

Arguments after_command(const Command& command, const std::string& previous, const std::string& word) {
  Options options;
  const Action owner = command.declare(options);
  if (word.starts_with('-')) {
    Arguments names = {"--help"};
    for (const Options::Option& option : options.all()) {
      if (!option.is_positional) names.push_back("--" + option.name);
    }
    return names;
  }
  if (previous == command.name && options.find("recipe") != nullptr) return shipped_recipes();
  const Options::Option* option = previous.starts_with("--") ? options.find(previous.substr(2)) : nullptr;
  return option == nullptr ? Arguments() : option->choices;
}

}  // namespace

Arguments completions(const Arguments& words) {
  const std::string word = words.empty() ? "" : words.back();
  Arguments offers;
  if (words.size() > 1) {
    offers = after_command(find_command(words.front()), words[words.size() - 2], word);
  } else {
    for (const Command& command : commands()) offers.emplace_back(command.name);
    offers.insert(offers.end(), {"--help", "--version"});
  }
  std::erase_if(offers, [&](const std::string& offer) { return !offer.starts_with(word); });
  return offers;
}

}  // namespace qestrel
