#include "support/shell.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cstdio>
#include <system_error>

namespace qestrel {

std::string shell_words(const std::vector<std::string>& words) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::string_view("%+,-./:=@_").contains(char(byte));
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const bool plain = !word.empty() && std::ranges::all_of(word, is_plain);
    line += plain ? word : '\'' + boost::replace_all_copy(word, "'", R"('\'')") + '\'';
  }
  return line;
}

ProgramResult run_program(const std::vector<std::string>& words) {
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted
  std::FILE* pipe = popen((shell_words(words) + " 2>&1 </dev/null").c_str(), "re");
  if (pipe == nullptr) throw std::system_error(errno, std::generic_category(), "cannot run " + words.front());
  std::string output;
  std::array<char, 4096> buffer{};
  while (const size_t got = std::fread(buffer.data(), 1, buffer.size(), pipe))
    output.append(buffer.data(), got);
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 1, output};
}

}  // namespace qestrel
