#include "trainer/data/joined_pairs.h"

#include <algorithm>

namespace qestrel {
namespace {

std::span<const int32_t> part_of(const Pieces& pieces, int64_t part, int64_t parts) {
  const int64_t size = std::ssize(pieces);
  return {pieces.begin() + size * part / parts, pieces.begin() + size * (part + 1) / parts};
}

int64_t count_windows(const Pair& pair, int64_t room) {
  const auto most = [](const Pieces& pieces, int64_t parts) {
    return (std::ssize(pieces) + parts - 1) / parts;
  };
  int64_t parts = 1;
  while (most(pair.source, parts) + most(pair.target, parts) > room) ++parts;
  return parts;
}

}  // namespace

JoinedPairs join(const Slice& slice, std::span<const PairPart> pattern, int64_t longest_window,
                 at::Device device) {
  std::vector<Pieces> sequences;
  std::vector<int32_t> types;
  std::vector<int32_t> source_rows;
  std::vector<int32_t> target_rows;
  std::vector<int64_t> window_lengths;
  for (const Pair& pair : slice.pairs) {
    Pieces& sequence = sequences.emplace_back();
    const int64_t parts = count_windows(pair, longest_window - (std::ssize(pattern) - 2));
    for (int64_t window = 0; window < parts; ++window) {
      const int64_t before = std::ssize(sequence);
      for (const PairPart& part : pattern) {
        const bool of_target = part.kind == PairPart::Kind::kSecond;
        const auto pieces = part.kind == PairPart::Kind::kMarker
                                ? std::span<const int32_t>(&part.piece, 1)
                                : part_of(of_target ? pair.target : pair.source, window, parts);
        for (const int32_t piece : pieces) {
          if (part.kind != PairPart::Kind::kMarker)
            (of_target ? target_rows : source_rows).push_back(int32_t(types.size()));
          sequence.push_back(piece);
          types.push_back(part.type);
        }
      }
      window_lengths.push_back(std::ssize(sequence) - before);
    }
  }

  JoinedPairs joined = {pack_sentences(sequences, slice.first, /*boundary=*/0, device)};
  std::vector<int32_t> positions;
  for (const int64_t length : window_lengths) {
    for (int32_t j = 0; j < length; ++j) positions.push_back(j);
  }
  window_lengths.push_back(joined.pairs.lengths.back());  // The filler
  positions.resize(joined.pairs.pieces.size(0));
  types.resize(positions.size());
  joined.windows = {.sentences = sentences_of(window_lengths, device),
                    .lengths = window_lengths,
                    .pieces = joined.pairs.pieces,
                    .position = upload_ints(positions, device),
                    .dropout_keys = joined.pairs.dropout_keys};
  joined.types = upload_ints(types, device);
  joined.source_rows = upload_ints(source_rows, device);
  joined.target_rows = upload_ints(target_rows, device);
  return joined;
}

}  // namespace qestrel
