#include "shard/detokenise.h"

#include <algorithm>
#include <vector>

#include "support/text.h"

namespace qestrel {
namespace {

using Tokens = std::vector<std::string_view>;

// Which of its neighbours a token clings to.
struct Clinging {
  bool left = false;
  bool right = false;
};

bool among(std::string_view token, std::string_view marks) {
  const Tokens all = split(marks, " ");
  return std::ranges::contains(all, token);
}

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_lower_case(char byte) { return byte >= 'a' && byte <= 'z'; }

bool is_word(std::string_view token) {
  return !token.empty() && (uint8_t(token.front()) >= 0x80 || is_digit(token.front()) ||
                            is_lower_case(char(token.front() | 0x20)));
}

class Rules {
 public:
  Clinging of(std::string_view before, std::string_view token, std::string_view after) {
    const bool in_number =
        !before.empty() && !after.empty() && is_digit(before.back()) && is_digit(after.front());
    if (among(token, ". , :") && in_number) return {true, true};
    if (among(token, "。 ， 、 ： ； ！ ？ / \\ _ @ +")) return {true, true};
    if (among(token, ". , : ; ! ? ) ] } % ® ™")) return {.left = true};
    if (among(token, "( [ { ¿ ¡ $ £ #")) return {.right = true};
    if (token == "-") return {is_word(before) && !after.empty(), is_word(before) && is_word(after)};
    if (token == "\"") return quote(in_double_quotes_);
    if (token != "'") return {};
    const bool elision =
        before.size() == 1 || among(before, "qu dell all") || among(after, "s t d m ll re ve");
    return is_word(before) && is_word(after) && elision && !in_single_quotes_ ? Clinging{true, true}
                                                                              : quote(in_single_quotes_);
  }

 private:
  static Clinging quote(bool& open) {
    open = !open;
    return {!open, open};
  }

  bool in_double_quotes_ = false;
  bool in_single_quotes_ = false;
};

}  // namespace

std::string detokenise(std::string_view normalised) {
  const Tokens tokens = split(normalised, " ");
  std::string text;
  Rules rules;
  bool joined = true;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Clinging clinging =
        rules.of(i > 0 ? tokens[i - 1] : "", tokens[i], i + 1 < tokens.size() ? tokens[i + 1] : "");
    if (!joined && !clinging.left) text += ' ';
    text += tokens[i];
    joined = clinging.right;
  }
  return text;
}

}  // namespace qestrel
