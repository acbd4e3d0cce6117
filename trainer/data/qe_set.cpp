#include "trainer/data/qe_set.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <iterator>

#include "eval/score_file.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace qestrel {
namespace {

// A line has a tag for each word, or also one for each gap around the words. Returns the words'.
std::vector<int8_t> word_tags(const LineReader& reader, size_t words) {
  const auto fields = split(reader.text());
  const bool gaps = fields.size() == 2 * words + 1;
  if (!gaps && fields.size() != words) {
    throw InputError("{}: {} tags for a translation of {} words; it needs {}, or {} with gaps",
                     reader.where(), fields.size(), words, words, 2 * words + 1);
  }
  std::vector<int8_t> tags;
  for (size_t i = 0; const std::string_view tag : fields) {
    if (tag != "OK" && tag != "BAD" && tag != "0" && tag != "1") {
      throw InputError("{}: {} is not a tag (OK, BAD, 0 or 1)", reader.where(), excerpt(tag));
    }
    if (!gaps || i++ % 2 == 1) tags.push_back(tag == "BAD" || tag == "1" ? 1 : 0);
  }
  return tags;
}

struct Row {
  const LineReader& source;
  const LineReader& translation;
  float label;
  std::vector<int8_t> tags;  // Of the words; empty if unknown
};

void read_rows(const fs::path& prefix, bool tags, const std::function<void(const Row&)>& visit) {
  tags = tags && exists_perhaps_compressed(with_suffix(prefix, ".tags"));
  std::vector<fs::path> files;
  for (const char* ending : {".src", ".mt", ".hter"})
    files.push_back(find_perhaps_compressed(with_suffix(prefix, ending)));
  if (tags) files.push_back(find_perhaps_compressed(with_suffix(prefix, ".tags")));
  // A lost line would first show as a tag count that does not fit, far from its cause.
  require_parallel(files);
  for (ParallelLines lines(files); lines.next_filled();) {
    Row row = {lines[0], lines[1], float(number_in(lines[2], lines[2].text()))};
    if (!std::isfinite(row.label)) throw InputError("{}: the label is too large", lines[2].where());
    if (tags) row.tags = word_tags(lines[3], split(lines[1].text()).size());
    visit(row);
  }
}

}  // namespace

void check_qe_set(const fs::path& prefix, bool tags) {
  read_rows(prefix, tags, [](const Row& row) {
    row.source.text();
    row.translation.text();
  });
}

Sentence encode_line(const LineReader& reader, Encoder& encoder) {
  Sentence sentence = encoder.encode(reader.text());
  if (std::ssize(sentence.pieces) > kMaxPieces) {
    throw InputError("{}: the segment has {} pieces and the limit is {}; split it into sentences",
                     reader.where(), with_commas(std::ssize(sentence.pieces)), with_commas(kMaxPieces));
  }
  return sentence;
}

QeSet::QeSet(const fs::path& prefix, Encoder& encoder, bool tags) {
  read_rows(prefix, tags, [&](const Row& row) {
    const Sentence translation = encode_line(row.translation, encoder);
    Pair pair = {encode_line(row.source, encoder).pieces, translation.pieces, row.label};
    if (!row.tags.empty()) {
      for (const int32_t word : translation.word_of_piece) pair.tags.push_back(row.tags[word]);
    }
    if (!pair.has_empty_side()) sizes_[0] = {sizes_[0].pairs + 1, sizes_[0].tokens + pair.tokens()};
    pairs_.push_back(std::move(pair));
  });
  if (sizes_[0].pairs == 0)
    throw InputError("{} has no line with both a source and a translation", prefix.string());
}

bool QeSet::has_tags() const {
  return std::ranges::any_of(pairs_, [](const Pair& pair) { return !pair.tags.empty(); });
}

std::string QeSet::checksum() const {
  uint64_t hash = 0;
  for (const Pair& pair : pairs_) {
    hash = hash_values<int8_t>(pair.tags, mix(hash ^ hash_pieces(pair), std::bit_cast<uint32_t>(pair.label)));
  }
  return to_hex(hash);
}

LabelScale QeSet::scale(bool higher_is_better) const {
  const auto [lowest, highest] = std::ranges::minmax_element(pairs_, {}, &Pair::label);
  if (lowest->label == highest->label) {
    throw InputError("every training label is {}, so there is nothing to learn", lowest->label);
  }
  if (lowest->label >= 0 && highest->label <= 1) return {0, 1, higher_is_better};
  return {lowest->label, highest->label, higher_is_better};
}

std::vector<Pair> QeSet::read(size_t /*block*/) {
  std::vector<Pair> usable;
  std::ranges::remove_copy_if(pairs_, std::back_inserter(usable), &Pair::has_empty_side);
  return usable;
}

}  // namespace qestrel
