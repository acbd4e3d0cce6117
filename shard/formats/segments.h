#pragma once

#include <map>
#include <string>

#include "shard/corpus.h"

namespace qestrel {

// One side of a WMT test set, whose segments are known by their document and id.
class Segments {
 public:
  explicit Segments(fs::path file) : file_(std::move(file)) {}

  void add(std::string_view document, std::string_view id, std::string text, int64_t line);

  // Gives `visit` the pairs in this side's order, and then the targets that have no source.
  void pair_with(const Segments& targets, const PairVisitor& visit) const;

 private:
  struct Segment {
    std::string text;
    int64_t line;
  };

  using Document = std::map<std::string, Segment, std::less<>>;
  const Segment* find(const std::string& document, const std::string& id) const;

  struct Place {
    const std::string* document;
    const Document::value_type* segment;
  };

  fs::path file_;
  std::map<std::string, Document, std::less<>> documents_;
  std::vector<Place> order_;
};

}  // namespace qestrel
