#include "shard/formats/catalogue.h"

#include "support/encoding.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {

Catalogue::Catalogue(const CorpusFiles& corpus, std::string encoding, const PairVisitor& visit)
    : corpus_(corpus),
      encoding_(std::move(encoding)),
      visit_(visit),
      reversed_(language_fit(corpus.languages.target, "en") > 0) {}

void Catalogue::add(RawPair message) {
  if (message.source.empty()) return read_header(message.target);
  if (reversed_) std::swap(message.source, message.target);
  if (encoding_.empty() || lower_ascii(encoding_) == "utf-8") return visit_(message);
  visit_(
      {decoded(message.source, encoding_), decoded(message.target, encoding_), message.line, message.whole});
}

void Catalogue::read_header(std::string_view header) {
  const fs::path& path = corpus_.files[0].path;
  for (const std::string_view line : split(header, "\n")) {
    const auto words = split(line, " \t\r;=");
    // A template's header has the word CHARSET where the name belongs.
    if (line.starts_with("Content-Type:") && words.size() == 4 && words[3] != "CHARSET" &&
        encoding_.empty()) {
      encoding_ = words[3];
      if (!is_encoding(encoding_))
        throw InputError("{} has the unknown charset {}; give --encoding", path.string(), excerpt(encoding_));
    }
    // Some have a language's name there, not its code.
    if (line.starts_with("Language:") && words.size() == 2 &&
        words[1].substr(0, words[1].find_first_of("_-@")).size() <= 3)
      reversed_ = is_reversed({"", std::string(words[1])}, corpus_.languages, path);
  }
}

}  // namespace qestrel
