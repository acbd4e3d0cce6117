// A gettext catalogue as text. Of a message with plural forms, the singular counts.

#include <algorithm>
#include <charconv>
#include <utility>

#include "shard/formats/catalogue.h"
#include "support/error.h"
#include "support/lines.h"
#include "support/text.h"

namespace qestrel {
namespace {

// Takes what follows a backslash off `rest`, as C does.
char take_escaped(std::string_view& rest) {
  const bool hex = rest.starts_with('x');
  const std::string_view digits = hex ? rest.substr(1, 2) : rest.substr(0, 3);
  uint8_t code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, hex ? 16 : 8);
  const char letter = rest.front();
  rest.remove_prefix(error == std::errc() ? end - rest.data() : 1);
  if (error == std::errc()) return char(code);
  const size_t control = std::string_view("abfnrtv").find(letter);
  return control == std::string_view::npos ? letter : "\a\b\f\n\r\t\v"[control];
}

class PoFile {
 public:
  PoFile(const CorpusFiles& corpus, const PairVisitor& visit)
      : lines_(corpus.files[0]), catalogue_(corpus, corpus.files[0].encoding.empty() ? "" : "UTF-8", visit) {}

  void read() {
    while (lines_.next()) {
      const std::string_view line = trim(lines_.line());
      const std::string_view keyword = trim(line.substr(0, line.find('"')));
      if (translated_ && (line.starts_with('#') || keyword == "msgctxt" || keyword == "msgid")) end_message();
      if (line.starts_with("#,") && line.contains("fuzzy")) fuzzy_ = true;
      if (line.starts_with("#~")) fuzzy_ = false;  // The flag was that of an obsolete message
      if (line.empty() || line.starts_with('#')) continue;
      if (!keyword.empty()) start_string(keyword);
      if (filling_ == nullptr || keyword.size() == line.size()) refuse("a keyword and a string in quotes");
      append(line.substr(line.find('"') + 1));
    }
    if (translated_) end_message();
    if (line_ > 0) refuse("a msgstr before the file ends");
  }

 private:
  void start_string(std::string_view keyword) {
    ignored_.clear();
    filling_ = &ignored_;
    if (keyword == "msgid") {
      if (line_ > 0) refuse("a msgstr");
      line_ = lines_.number();
      filling_ = &original_;
    } else if (keyword.starts_with("msgstr")) {
      if (line_ == 0) refuse("a msgid");
      if (!std::exchange(translated_, true)) filling_ = &translation_;
    } else if (keyword != "msgctxt" && keyword != "msgid_plural") {
      refuse("msgid or msgstr");
    }
  }

  void append(std::string_view rest) {
    if (lines_.line().size() > kMaxLineBytes) return filling_->resize(kMaxLineBytes + 1, 'x');
    while (rest.size() > 1 && !rest.starts_with('"')) {
      const char byte = rest.front();
      rest.remove_prefix(1);
      *filling_ += byte == '\\' ? take_escaped(rest) : byte;
    }
    if (rest != "\"") refuse("the line to end with its string's closing quote");
    filling_->resize(std::min(filling_->size(), kMaxLineBytes + 1));
  }

  void end_message() {
    catalogue_.add({original_, translation_, line_, !fuzzy_ && !translation_.empty()});
    original_.clear();
    translation_.clear();
    filling_ = nullptr;
    line_ = 0;
    translated_ = fuzzy_ = false;
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    if (lines_.number() == 1) lines_.field().require_text();
    throw InputError("{}: expected {}", lines_.where(), expected);
  }

  LineReader lines_;
  Catalogue catalogue_;
  std::string original_;
  std::string translation_;
  std::string ignored_;
  std::string* filling_ = nullptr;
  int64_t line_ = 0;  // Of the msgid
  bool translated_ = false;
  bool fuzzy_ = false;
};

}  // namespace

void read_po(const CorpusFiles& corpus, const PairVisitor& visit) { PoFile(corpus, visit).read(); }

}  // namespace qestrel
