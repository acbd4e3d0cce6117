#include "trainer/data/qe_text.h"

#include <algorithm>
#include <cmath>

#include "eval/post_edit.h"
#include "shard/normalise.h"
#include "shard/sources.h"
#include "support/hash.h"
#include "support/text.h"

namespace qestrel {

ByKind<bool> QeText::tag_kinds() const {
  ByKind<bool> kinds;
  for (const TagKind kind : kTagKinds)
    kinds[kind] = std::ranges::any_of(tags, [&](const ByKind<Tags>& row) { return !row[kind].empty(); });
  return kinds;
}

void QeText::keep_tags(const ByKind<bool>& kinds) {
  for (ByKind<Tags>& row : tags) {
    for (const TagKind kind : kTagKinds) {
      if (!kinds[kind]) row[kind].clear();
    }
  }
}

void QeText::append_row(QeText& from, size_t row) {
  pairs.push_back(std::move(from.pairs[row]));
  labels.push_back(from.labels[row]);
  tags.push_back(std::move(from.tags[row]));
}

QeText QeText::hold_out(int64_t count) {
  std::vector<uint64_t> lots;
  lots.reserve(pairs.size());
  for (const SegmentPair& pair : pairs) lots.push_back(source_key(normalise(pair.source.text)));
  std::vector<uint64_t> sorted = lots;
  std::ranges::sort(sorted);
  if (count >= std::ssize(sorted) || sorted[count - 1] == sorted.back()) {
    throw InputError("--hold-out {} leaves none of the {} pairs to train on", with_commas(count),
                     with_commas(std::ssize(pairs)));
  }
  QeText kept = {.name = name, .label_kind = label_kind, .has_derived_tags = has_derived_tags};
  QeText held = {"the held-out part of " + name, label_kind};
  for (size_t i = 0; i < pairs.size(); ++i) (lots[i] <= sorted[count - 1] ? held : kept).append_row(*this, i);
  *this = std::move(kept);
  return held;
}

LabelScale QeText::scale(bool higher_is_better) const {
  const auto [lowest, highest] = std::ranges::minmax(labels);
  if (lowest == highest)
    throw InputError("every training label is {}, so there is nothing to learn", float(lowest));
  if (lowest >= 0 && highest <= 1) return {0, 1, higher_is_better};
  return {lowest, highest, higher_is_better};
}

std::string QeText::checksum() const {
  uint64_t hash = hash_values<double>(labels);
  for (const auto& [source, translation] : pairs)
    hash = hash_text(normalise(translation.text), hash_text(normalise(source.text), hash));
  return to_hex(hash);
}

QeText read_qe_text(const fs::path& path, const ReadOptions& options, bool tags) {
  QeText text = {path};
  text.label_kind = read_qe_set(path, options, tags, [&](const QeRow& row) {
    text.pairs.push_back({segment_of(row.source), segment_of(row.translation)});
    text.labels.push_back(row.label.value_or(0));
    ByKind<Tags>& own = text.tags.emplace_back(row.tags);
    if (!row.post_edit) return;
    for (const Field& side : {row.translation, *row.post_edit}) require_comparable(side);
    const PostEdit edit(text.pairs.back().translation.text, row.post_edit->text());
    if (!row.label) text.labels.back() = float(std::round(edit.hter() * 1e6) / 1e6);  // As `hter` writes it
    if (!tags || !own[kWords].empty() || !own[kGaps].empty() || trim(row.translation.bytes).empty()) return;
    std::ranges::copy_n(edit.tags().begin(), 2, own.begin());
    text.has_derived_tags = true;
  });
  if (text.pairs.empty()) throw InputError("{} has no line with both a source and a translation", text.name);
  return text;
}

}  // namespace qestrel
