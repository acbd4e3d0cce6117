#include "eval/html/markup.h"

namespace qestrel {

std::string Html::safe(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (!std::string_view("&<>\"'").contains(byte)) {
      escaped += byte;
    } else {
      escaped += fmt::format("&#{};", int(byte));
    }
  }
  return escaped;
}

}  // namespace qestrel
