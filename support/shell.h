#pragma once

#include <string>
#include <vector>

namespace qestrel {

// The words as a shell must be given them, quoted where need be.
std::string shell_words(const std::vector<std::string>& words);

struct ProgramResult {
  int status = 0;      // 127 if there is no such program
  std::string output;  // Standard output and standard error, together
};

ProgramResult run_program(const std::vector<std::string>& words);

}  // namespace qestrel
