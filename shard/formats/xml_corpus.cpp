// TMX, XLIFF 1.2 and 2, and the XML of WMT's test sets since 2021. The root element tells them apart.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "shard/formats/formats.h"
#include "shard/formats/segments.h"
#include "shard/formats/xml.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

class XmlCorpus {
 public:
  XmlCorpus(const CorpusFiles& corpus, const PairVisitor& visit)
      : file_(corpus.files[0]),
        languages_(corpus.languages),
        visit_(visit),
        needs_targets_(corpus.needs_targets) {}

  void read() {
    read_xml(
        file_, [&](std::string_view name, Around around) { return kind_of(name, around) != nullptr; },
        [&](const XmlNode& unit, Around around) { (this->*kind_of(unit.name, around)->read)(unit, around); });
    if (!has_both_ && !tags_.empty()) {
      throw InputError("{} has no unit with both {} and {}; its languages are {}", file_.path.string(),
                       languages_.source, languages_.target, fmt::join(tags_, ", "));
    }
  }

 private:
  using Around = std::span<const XmlNode>;

  struct Kind {
    std::string_view root;
    std::string_view unit;
    void (XmlCorpus::*read)(const XmlNode&, Around);
  };

  const Kind* kind_of(std::string_view name, Around around) const {
    static constexpr std::array kKinds = {
        Kind{"tmx", "tu", &XmlCorpus::read_tmx}, Kind{"xliff", "trans-unit", &XmlCorpus::read_xliff},
        Kind{"xliff", "segment", &XmlCorpus::read_xliff}, Kind{"dataset", "doc", &XmlCorpus::read_wmt}};
    if (around.empty() && std::ranges::count(kKinds, name, &Kind::root) == 0) {
      throw InputError("{} is not TMX, XLIFF or WMT's XML: its root element is {}", file_.path.string(),
                       excerpt(name));
    }
    const auto* kind = std::ranges::find_if(kKinds, [&](const Kind& each) {
      return !around.empty() && each.root == around[0].name && each.unit == name;
    });
    return kind == kKinds.end() ? nullptr : kind;
  }

  // The children with one of the names whose languages fit best. The first wins a tie.
  std::array<const XmlNode*, 2> sides_of(const XmlNode& unit, std::initializer_list<std::string_view> names) {
    constexpr size_t kMostTags = 30;
    std::array<const XmlNode*, 2> sides{};
    std::array<int, 2> best{};
    for (const XmlNode& child : unit.children) {
      if (std::ranges::count(names, child.name) == 0) continue;
      const std::string_view tag = child.attribute("lang");
      if (!has_both_ && tags_.size() < kMostTags) tags_.insert(excerpt(tag));
      const std::array fits = {language_fit(tag, languages_.source), language_fit(tag, languages_.target)};
      const size_t side = fits[1] > fits[0] ? 1 : 0;
      if (fits[side] <= best[side]) continue;
      best[side] = fits[side];
      sides[side] = &child;
    }
    has_both_ = has_both_ || (sides[0] != nullptr && (sides[1] != nullptr || !needs_targets_));
    return sides;
  }

  void give(const XmlNode* source, const XmlNode* target, int64_t line, bool finished = true) const {
    visit_({source != nullptr ? source->sentence() : "", target != nullptr ? target->sentence() : "", line,
            finished && source != nullptr && target != nullptr});
  }

  void read_tmx(const XmlNode& unit, Around /*around*/) {
    const auto [source, target] = sides_of(unit, {"tuv"});
    give(source != nullptr ? source->child("seg") : nullptr,
         target != nullptr ? target->child("seg") : nullptr, unit.line);
  }

  void read_xliff(const XmlNode& unit, Around around) {
    const XmlNode* source = unit.child("source");
    const XmlNode* target = unit.child("target");
    Languages tags = {std::string(around[0].attribute("srcLang")),
                      std::string(around[0].attribute("trgLang"))};
    if (const auto file = std::ranges::find(around, "file", &XmlNode::name);
        file != around.end() && tags.source.empty()) {
      tags = {std::string(file->attribute("source-language")),
              std::string(file->attribute("target-language"))};
    }
    if (tags.target.empty() && target != nullptr) tags.target = target->attribute("lang");
    const std::string_view state = target != nullptr ? target->attribute("state") : "";
    if (is_reversed(tags, languages_, file_.path)) std::swap(source, target);
    give(source, target, unit.line, state != "new" && state != "needs-translation");
  }

  static void add_segments(const XmlNode& node, int64_t line, std::string_view document, Segments& segments) {
    if (node.name == "seg") return segments.add(document, node.attribute("id"), node.sentence(), line);
    for (const XmlNode& child : node.children) add_segments(child, line, document, segments);
  }

  // A <hyp> is a system's output, and so is never taken.
  void read_wmt(const XmlNode& document, Around /*around*/) {
    std::array segments = {Segments(file_.path), Segments(file_.path)};
    const auto sides = sides_of(document, {"src", "ref"});
    for (size_t side = 0; side < sides.size(); ++side) {
      if (sides[side] != nullptr)
        add_segments(*sides[side], document.line, document.attribute("id"), segments[side]);
    }
    segments[0].pair_with(segments[1], visit_);
  }

  const TextFile& file_;
  const Languages& languages_;
  const PairVisitor& visit_;
  bool needs_targets_;
  std::set<std::string> tags_;
  bool has_both_ = false;
};

}  // namespace

void read_xml_corpus(const CorpusFiles& corpus, const PairVisitor& visit) { XmlCorpus(corpus, visit).read(); }

}  // namespace qestrel
