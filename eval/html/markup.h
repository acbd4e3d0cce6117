#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace qestrel {

// A piece of a page. Text gets into one only by being escaped, so a user's text stays text.
class Html {
 public:
  Html() = default;

  // `markup` is a literal. Of the arguments, numbers and Html go in as they are, and all else as text.
  template <class... Args>
  explicit Html(const char* markup, const Args&... args)
      : markup_(fmt::format(fmt::runtime(markup), safe(args)...)) {}

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }

  const std::string& str() const { return markup_; }

 private:
  static std::string safe(std::string_view text);
  static const std::string& safe(const Html& html) { return html.markup_; }
  template <class T>
    requires std::is_arithmetic_v<T>
  static T safe(T number) {
    return number;
  }

  std::string markup_;
};

}  // namespace qestrel
