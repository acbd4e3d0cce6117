#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/byte_stream.h"

namespace qestrel {

// An element, or with an empty name a run of text.
struct XmlNode {
  std::string name;  // Without a namespace's prefix, as are those of the attributes
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<XmlNode> children;
  std::string text;
  int64_t line = 0;

  std::string_view attribute(std::string_view key) const;  // Empty if there is none
  const XmlNode* child(std::string_view key) const;        // The first, or null

  // All the text within, but for inline tags that hold a document's own formatting codes.
  std::string sentence() const;
};

// Gets an element's name and the elements around it, the root first. Those have no children.
using XmlChoice = std::function<bool(std::string_view name, std::span<const XmlNode> around)>;
using XmlVisitor = std::function<void(const XmlNode& unit, std::span<const XmlNode> around)>;

// Streams the file, and gives `visit` each element that `is_unit` chooses, whole. No DTD or external entity
// is ever loaded: a file that needs one is refused.
void read_xml(const TextFile& file, const XmlChoice& is_unit, const XmlVisitor& visit);

}  // namespace qestrel
