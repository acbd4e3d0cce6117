// WMT's test sets up to 2020. They look like XML, but their text has bare & and <, so no XML parser reads
// them.

#include <algorithm>

#include "shard/formats/formats.h"
#include "shard/formats/segments.h"
#include "support/encoding.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr size_t kMaxBytes = 32 << 20;  // A test set has under 2 MB
constexpr std::string_view kSpaces = " \t\r\n";

class SgmFile {
 public:
  explicit SgmFile(const TextFile& file)
      : file_(file), text_(read_stream(file, kMaxBytes)), lower_(lower_ascii(text_)), segments_(file.path) {
    if (text_.find('\0') < 4) refuse(not_text(file.encoding));
    while (next_tag()) {
      if (name_ == "tstset") refuse("a <tstset> is a system's output, not a source or a reference");
      if (name_.ends_with("set")) in_set_ = !name_.starts_with('/');
      if (name_ == "doc") start_document();
      if (name_ == "seg") read_segment();
    }
    if (in_set_) refuse("the file is cut short: its set does not close");
  }

  const Segments& segments() const { return segments_; }

 private:
  void move_to(size_t place) {
    line_ += std::count(text_.begin() + int64_t(at_), text_.begin() + int64_t(place), '\n');
    at_ = place;
  }

  bool next_tag() {
    move_to(std::min(text_.find('<', at_), text_.size()));
    if (at_ == text_.size()) return false;
    const size_t end = text_.find('>', at_);
    if (end == std::string::npos) refuse("the file is cut short within a tag");
    tag_ = std::string_view(text_).substr(at_ + 1, end - at_ - 1);
    name_ = lower_ascii(tag_.substr(0, tag_.find_first_of(kSpaces)));
    move_to(end + 1);
    return true;
  }

  std::string attribute(std::string_view key) const {
    for (std::string_view rest = tag_.substr(name_.size()); rest.contains('=');) {
      const std::string found = lower_ascii(trim(rest.substr(0, rest.find('='))));
      rest = trim(rest.substr(rest.find('=') + 1));
      const std::string_view quote = rest.starts_with('"') || rest.starts_with('\'') ? rest.substr(0, 1) : "";
      rest.remove_prefix(quote.size());
      const std::string_view value = rest.substr(0, rest.find_first_of(quote.empty() ? kSpaces : quote));
      if (found == key) return std::string(value);
      rest.remove_prefix(std::min(value.size() + 1, rest.size()));
    }
    return "";
  }

  // A file with several references has each document once for each. The first counts.
  void start_document() {
    document_ = attribute("docid");
    const std::string system = attribute("sysid");
    is_wanted_ = systems_.try_emplace(document_, system).first->second == system;
  }

  void read_segment() {
    const size_t end = lower_.find("</seg>", at_);
    const std::string_view within = std::string_view(lower_).substr(at_, end - at_);
    if (end == std::string::npos || within.contains("<seg ")) refuse("the segment does not close");
    if (is_wanted_) segments_.add(document_, attribute("id"), text_.substr(at_, end - at_), line_);
    move_to(end);
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError("{}, line {}: {}", file_.path.string(), line_, cause);
  }

  const TextFile& file_;
  std::string text_;
  std::string lower_;
  Segments segments_;
  size_t at_ = 0;
  int64_t line_ = 1;
  std::string_view tag_;
  std::string name_;
  std::string document_;
  std::map<std::string, std::string> systems_;
  bool is_wanted_ = true;
  bool in_set_ = false;
};

}  // namespace

void read_sgm(const CorpusFiles& corpus, const PairVisitor& visit) {
  const SgmFile sources(corpus.files[0]);
  sources.segments().pair_with(SgmFile(corpus.files[1]).segments(), visit);
}

}  // namespace qestrel
