#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "launch/command.h"
#include "launch/completion.h"
#include "support/error.h"
#include "support/progress.h"
#include "trainer/doctor.h"

namespace qestrel {
namespace {

std::string overview() {
  std::string text =
      "Qestrel trains and runs machine-translation quality estimators.\n\nusage: qestrel COMMAND "
      "[OPTIONS]\n\n";
  for (const Command& command : commands())
    text += fmt::format("  {:<12}{}\n", command.name, command.summary);
  return text + "\nqestrel COMMAND --help lists a command's options.\n";
}

bool is_help(const std::string& word) { return word == "--help" || word == "-h" || word == "help"; }

void dispatch(const Arguments& words, const World& world) {
  const auto print = [&](const std::string& text) { world.on_root([&] { print_result(text); }); };
  if (words.empty()) throw InputError("a command is missing\n\n{}", overview());
  if (is_help(words.front())) return print(overview());
  if (words.front() == "--version") return print("qestrel " QESTREL_VERSION "\n" + back_ends());
  if (words.front() == "--complete") {  // For the scripts in completion/
    for (const std::string& offer : completions({words.begin() + 1, words.end()})) print(offer + '\n');
    return;
  }

  const Command& command = find_command(words.front());
  const Arguments arguments(words.begin() + 1, words.end());
  Options options;
  const Action action = command.declare(options);
  if (std::ranges::any_of(arguments,
                          [](const std::string& word) { return word.starts_with('-') && is_help(word); })) {
    return print(fmt::format("{}.\n\nexample: qestrel {} {}\n\n{}", command.summary, command.name,
                             command.example, options.help()));
  }
  try {
    options.parse(arguments);
  } catch (const InputError& error) {
    throw InputError("{}; see qestrel {} --help", error.what(), command.name);
  }
  action.run(world);
}

int status_of(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) return 2;
  return dynamic_cast<const Interrupted*>(&error) != nullptr ? 75 : 1;
}

std::string message_of(const std::exception& error) { return std::string("qestrel: ") + error.what(); }

int run(const Arguments& words) try {
  const World world;
  try {
    dispatch(words, world);
    return 0;
  } catch (const std::exception& error) {
    world.fail(message_of(error), status_of(error));
    return status_of(error);
  }
} catch (const std::exception& error) {
  tell(message_of(error));
  return status_of(error);
}

}  // namespace
}  // namespace qestrel

int main(int argc, char** argv) {
  const int status = qestrel::run({argv + 1, argv + argc});
  std::fflush(nullptr);
  // LibTorch would take a fifth of a short command's time to unregister its operators.
  std::quick_exit(status);
}
