#include "shard/formats/xml.h"

#include <expat.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <exception>

#include "support/error.h"
#include "support/lines.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr size_t kMaxDepth = 256;
constexpr size_t kMaxHeldBytes =
    64 << 20;  // Of one unit, of the elements around it, and of one tag or comment

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

size_t bytes_of(const XmlNode& node) {
  size_t bytes = sizeof node + node.name.size();
  for (const auto& [key, value] : node.attributes)
    bytes += 2 * sizeof(std::string) + key.size() + value.size();
  return bytes;
}

// expat itself knows only UTF-8, UTF-16 and Latin-1. This adds the other encodings of one byte a character.
int describe_encoding(void* /*data*/, const char* name, XML_Encoding* encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(name, &status));
  if (!converter.isValid() || ucnv_getMaxCharSize(converter.getAlias()) != 1) return XML_STATUS_ERROR;
  for (int byte = 0; byte < 256; ++byte) {
    const char bytes = char(byte);
    encoding->map[byte] = icu::UnicodeString(&bytes, 1, converter.getAlias(), status).char32At(0);
  }
  return XML_STATUS_OK;
}

class Parser {
 public:
  Parser(const TextFile& file, const XmlChoice& is_unit, const XmlVisitor& visit)
      : file_(file),
        is_unit_(is_unit),
        visit_(visit),
        expat_(XML_ParserCreate(file.encoding.empty() ? nullptr : "UTF-8"), XML_ParserFree) {
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), handler<&Parser::start>, handler<&Parser::end>);
    XML_SetCharacterDataHandler(expat_.get(), handler<&Parser::add_text>);
    XML_SetUnknownEncodingHandler(expat_.get(), describe_encoding, nullptr);
    XML_SetSkippedEntityHandler(expat_.get(), handler<&Parser::skipped>);
    XML_SetExternalEntityRefHandler(expat_.get(), [](auto...) { return int(XML_STATUS_ERROR); });
  }

  void parse() {
    const Bytes stream = open_stream(file_);
    std::string part(1 << 16, '\0');
    for (bool last = false; !last;) {
      const size_t got = stream->read(part);
      last = got == 0;
      unreported_ += got;
      const XML_Status status = XML_Parse(expat_.get(), part.data(), int(got), int(last));
      if (failure_) std::rethrow_exception(failure_);
      if (status != XML_STATUS_OK) refuse(cause());
      if (unreported_ > kMaxHeldBytes) refuse("a tag or comment is longer than 64 MiB");
    }
  }

 private:
  // An exception must not pass through expat.
  template <auto kMethod, class... Arguments>
  static void handler(void* self, Arguments... arguments) {
    auto& parser = *static_cast<Parser*>(self);
    if (parser.failure_) return;
    parser.unreported_ = 0;
    try {
      (parser.*kMethod)(arguments...);
    } catch (...) {
      parser.failure_ = std::current_exception();
      XML_StopParser(parser.expat_.get(), XML_FALSE);
    }
  }

  void start(const char* name, const char** attributes) {
    if (open_.size() == kMaxDepth) refuse(fmt::format("elements are nested more than {} deep", kMaxDepth));
    XmlNode node = {std::string(local_name(name))};
    for (; *attributes != nullptr; attributes += 2)
      node.attributes.emplace_back(local_name(attributes[0]), attributes[1]);
    if (!in_unit() && is_unit_(node.name, open_)) {
      unit_depth_ = open_.size() + 1;
      around_bytes_ = held_;
      node.line = line();
    }
    hold(bytes_of(node));
    open_.push_back(std::move(node));
  }

  void end(const char* /*name*/) {
    const bool ends_unit = open_.size() == unit_depth_;
    XmlNode node = std::move(open_.back());
    open_.pop_back();
    if (ends_unit) {
      unit_depth_ = 0;
      held_ = around_bytes_;
      visit_(node, open_);
    } else if (in_unit()) {
      open_.back().children.push_back(std::move(node));
    } else {
      held_ -= bytes_of(node);
    }
  }

  void add_text(const char* text, int length) {
    if (!in_unit()) return;
    std::vector<XmlNode>& children = open_.back().children;
    if (children.empty() || !children.back().name.empty()) hold(bytes_of(children.emplace_back()));
    std::string& run = children.back().text;
    const size_t kept = std::min<size_t>(length, kMaxLineBytes + 1 - run.size());
    run.append(text, kept);
    hold(kept);
  }

  void skipped(const char* name, int is_parameter) const {
    if (is_parameter == 0) refuse(fmt::format("the entity {} is not defined in this file", excerpt(name)));
  }

  bool in_unit() const { return unit_depth_ > 0; }
  int64_t line() const { return int64_t(XML_GetCurrentLineNumber(expat_.get())); }

  void hold(size_t bytes) {
    held_ += bytes;
    if (held_ > kMaxHeldBytes) refuse("one unit takes more than 64 MiB");
  }

  std::string cause() const {
    const XML_Error error = XML_GetErrorCode(expat_.get());
    if (error == XML_ERROR_EXTERNAL_ENTITY_HANDLING)
      return "the text is in an external entity, which is never loaded";
    const bool of_encoding = error == XML_ERROR_UNKNOWN_ENCODING || error == XML_ERROR_INCORRECT_ENCODING ||
                             error == XML_ERROR_INVALID_TOKEN;
    return fmt::format("the XML is cut short or faulty: {}{}", XML_ErrorString(error),
                       of_encoding ? ". If its encoding is the cause, give --encoding" : "");
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError("{}, line {}: {}", file_.path.string(), line(), cause);
  }

  const TextFile& file_;
  const XmlChoice& is_unit_;
  const XmlVisitor& visit_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat_;
  std::exception_ptr failure_;
  std::vector<XmlNode> open_;
  size_t unit_depth_ = 0;
  size_t held_ = 0;
  size_t around_bytes_ = 0;
  size_t unreported_ = 0;
};

void append_sentence(const XmlNode& node, std::string& sentence) {
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, node.name) > 0;
  };
  // A placeholder may stand for a line break or a picture, so it parts words. A pair of tags does not.
  if (is({"ph", "x", "cp", "ut"})) {
    sentence += ' ';
  } else if (!is({"bpt", "ept", "it"}) && node.attribute("mtype") != "x-sdl-deleted") {
    sentence += node.text;
    for (const XmlNode& child : node.children) append_sentence(child, sentence);
  }
}

}  // namespace

std::string_view XmlNode::attribute(std::string_view key) const {
  const auto found = std::ranges::find(attributes, key, &decltype(attributes)::value_type::first);
  return found == attributes.end() ? std::string_view() : found->second;
}

const XmlNode* XmlNode::child(std::string_view key) const {
  const auto found = std::ranges::find(children, key, &XmlNode::name);
  return found == children.end() ? nullptr : &*found;
}

std::string XmlNode::sentence() const {
  std::string all;
  append_sentence(*this, all);
  return all;
}

void read_xml(const TextFile& file, const XmlChoice& is_unit, const XmlVisitor& visit) {
  Parser(file, is_unit, visit).parse();
}

}  // namespace qestrel
