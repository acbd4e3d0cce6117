#include "shard/formats/segments.h"

#include "support/error.h"
#include "support/text.h"

namespace qestrel {

void Segments::add(std::string_view document, std::string_view id, std::string text, int64_t line) {
  auto within = documents_.find(document);
  if (within == documents_.end()) within = documents_.emplace(document, Document()).first;
  const auto [segment, is_new] = within->second.emplace(id, Segment{std::move(text), line});
  if (!is_new) {
    throw InputError("{}, line {}: segment {} of the document {} is there twice", file_.string(), line,
                     excerpt(id), excerpt(document));
  }
  order_.push_back({&within->first, &*segment});
}

void Segments::pair_with(const Segments& targets, const PairVisitor& visit) const {
  for (const auto& [document, segment] : order_) {
    const Segment* target = targets.find(*document, segment->first);
    visit({segment->second.text, target != nullptr ? target->text : std::string_view(), segment->second.line,
           target != nullptr});
  }
  for (const auto& [document, segment] : targets.order_) {
    if (find(*document, segment->first) == nullptr)
      visit({"", segment->second.text, segment->second.line, false});
  }
}

const Segments::Segment* Segments::find(const std::string& document, const std::string& id) const {
  const auto within = documents_.find(document);
  if (within == documents_.end()) return nullptr;
  const auto found = within->second.find(id);
  return found == within->second.end() ? nullptr : &found->second;
}

}  // namespace qestrel
