#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace qestrel {

// A fault in what the user gave us. The message says what is wrong and where; the exit status is 2.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A run was asked to stop and has saved a checkpoint; the exit status is 75.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace qestrel
