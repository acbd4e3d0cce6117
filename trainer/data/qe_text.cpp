#include "trainer/data/qe_text.h"

#include <algorithm>

#include "shard/normalise.h"
#include "support/hash.h"
#include "support/text.h"

namespace qestrel {

QeText QeText::hold_out(int64_t count) {
  std::vector<uint64_t> lots;
  lots.reserve(pairs.size());
  for (const SegmentPair& pair : pairs)
    lots.push_back(hash_text(letters_and_digits(normalise(pair.source.text))));
  std::vector<uint64_t> sorted = lots;
  std::ranges::sort(sorted);
  if (count >= std::ssize(sorted) || sorted[count - 1] == sorted.back()) {
    throw InputError("--hold-out {} leaves none of the {} pairs to train on", with_commas(count),
                     with_commas(std::ssize(pairs)));
  }
  QeText kept = {name, label_kind};
  QeText held = {"the held-out part of " + name, label_kind};
  for (size_t i = 0; i < pairs.size(); ++i) {
    QeText& to = lots[i] <= sorted[count - 1] ? held : kept;
    to.pairs.push_back(std::move(pairs[i]));
    to.labels.push_back(labels[i]);
    to.tags.push_back(std::move(tags[i]));
  }
  *this = std::move(kept);
  return held;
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
    text.labels.push_back(row.label);
    text.tags.push_back(row.tags);
  });
  if (text.pairs.empty()) throw InputError("{} has no line with both a source and a translation", text.name);
  return text;
}

}  // namespace qestrel
