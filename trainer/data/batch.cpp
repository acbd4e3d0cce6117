#include "trainer/data/batch.h"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "support/hash.h"
#include "trainer/kernels/step.h"

namespace qestrel {
namespace {

// The matrix libraries prepare a kernel for each number of tokens, so there should be few of those.
constexpr int64_t kTokenUnit = 32;

// The lengths of the fillers.
std::vector<int64_t> fillers_for(int64_t sentences, int64_t tokens, Rounding rounding) {
  if (rounding == Rounding::kFine) return {kTokenUnit - tokens % kTokenUnit};
  const auto up_to_a_unit = [](int64_t value, int64_t least_unit, int64_t units) {
    const int64_t unit = std::max(least_unit, int64_t(std::bit_floor(uint64_t(value))) / units);
    return (value + unit - 1) / unit * unit;
  };
  // Both sides have the same sentences. With a sixteenth more, no filler is much longer than they are.
  const int64_t count = up_to_a_unit(sentences + 1 + sentences / 16, 8, 4) - sentences;
  const int64_t spare = up_to_a_unit(tokens + count, kTokenUnit, 16) - tokens;
  std::vector<int64_t> lengths(count);
  for (int64_t i = 0; i < count; ++i) lengths[i] = (spare + i) / count;
  return lengths;
}

// `given` is a range of Pieces.
Side pack_side(const auto& given, size_t first_number, int32_t boundary, at::Device device,
               Rounding rounding) {
  std::vector<const Pieces*> sentences;
  int64_t tokens = 0;
  for (const Pieces& pieces : given) {
    sentences.push_back(&pieces);
    tokens += std::ssize(pieces);
  }
  const int64_t real = std::ssize(sentences);
  std::vector<Pieces> fillers;
  for (const int64_t length : fillers_for(real, tokens, rounding)) fillers.emplace_back(length, boundary);
  for (const Pieces& filler : fillers) {
    sentences.push_back(&filler);
    tokens += std::ssize(filler);
  }

  // One buffer, so one copy to the device: a column of `tokens` for each field, and then the offsets.
  enum Field : uint8_t {
    kPieces,
    kGold,
    kBefore,
    kAfter,
    kPosition,
    kMirroredPosition,
    kSentence,
    kKeys,
    kMirror,
    kFields
  };
  const at::Tensor host = at::empty({kFields * tokens + std::ssize(sentences) + 1}, at::kInt);
  const auto column = [&, start = host.data_ptr<int32_t>()](Field field) { return start + field * tokens; };
  Side side;
  int32_t first = 0;
  for (int32_t number = 0; number < std::ssize(sentences); ++number) {
    const Pieces& pieces = *sentences[number];
    const auto last = int32_t(pieces.size()) - 1;
    for (int32_t j = 0; j <= last; ++j) {
      column(kPieces)[first + j] = pieces[j];
      column(kGold)[first + j] = number >= real ? -1 : pieces[j];
      column(kBefore)[first + j] = j > 0 ? pieces[j - 1] : boundary;
      column(kAfter)[first + last - j] = j < last ? pieces[j + 1] : boundary;
      column(kPosition)[first + j] = j;
      column(kMirroredPosition)[first + last - j] = j;
      column(kSentence)[first + j] = number;
      column(kKeys)[first + j] = int32_t(mix(first_number + number, j));
      column(kMirror)[first + j] = first + last - j;
    }
    column(kFields)[number] = first;
    first += last + 1;
    side.lengths.push_back(last + 1);
  }
  column(kFields)[sentences.size()] = first;

  const at::Tensor fields = upload(host, device);
  const auto field = [&](Field which) { return fields.narrow(0, which * tokens, tokens); };
  side.sentences = {fields.slice(0, kFields * tokens), std::ranges::max(side.lengths)};
  if (rounding == Rounding::kCoarse) {  // LibTorch's attention refuses a longest sentence beyond the tokens
    side.sentences.longest =
        std::min(tokens, int64_t(std::bit_ceil(std::max<uint64_t>(side.sentences.longest, 256))));
  }
  side.fields = fields;
  side.pieces = field(kPieces);
  side.gold = field(kGold);
  side.before = field(kBefore);
  side.after = field(kAfter);
  side.position = field(kPosition);
  side.mirrored_position = field(kMirroredPosition);
  side.sentence = field(kSentence);
  side.dropout_keys = field(kKeys);
  side.mirror = {field(kMirror), field(kMirror)};
  return side;
}

}  // namespace

Batch pack(const Slice& slice, int32_t boundary, at::Device device, Rounding rounding) {
  return {
      pack_side(slice.pairs | std::views::transform(&Pair::source), slice.first, boundary, device, rounding),
      pack_side(slice.pairs | std::views::transform(&Pair::target), slice.first, boundary, device, rounding)};
}

Side pack_sentences(const std::vector<Pieces>& sentences, size_t first, int32_t boundary, at::Device device) {
  return pack_side(sentences, first, boundary, device, Rounding::kFine);
}

Sentences sentences_of(const std::vector<int64_t>& lengths, at::Device device) {
  std::vector<int32_t> offsets = {0};
  for (const int64_t length : lengths) offsets.push_back(offsets.back() + int32_t(length));
  return {upload_ints(offsets, device), std::ranges::max(lengths)};
}

TimeMajor time_major(const Side& side) {
  const std::vector<int64_t>& lengths = side.lengths;
  std::vector<int64_t> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), int64_t(0));
  std::vector<int32_t> longest_first(lengths.size());
  std::ranges::iota(longest_first, 0);
  std::ranges::stable_sort(longest_first, std::greater(),
                           [&](int32_t sentence) { return lengths[sentence]; });

  const at::Tensor host = at::empty({4, side.pieces.size(0)}, at::kInt);
  auto orders = host.accessor<int32_t, 2>();
  std::vector<int64_t> step_sizes(side.sentences.longest);
  int32_t slot = 0;
  for (int64_t t = 0; t < side.sentences.longest; ++t) {
    for (const int32_t sentence : longest_first) {
      if (lengths[sentence] <= t) break;
      orders[0][slot] = int32_t(starts[sentence] + t);
      orders[1][orders[0][slot]] = slot;
      orders[2][slot] = int32_t(starts[sentence] + lengths[sentence] - 1 - t);
      orders[3][orders[2][slot]] = slot;
      ++slot;
      ++step_sizes[t];
    }
  }
  const at::Tensor rows = upload(host, side.pieces.device());
  return {{rows[0], rows[1]}, {rows[2], rows[3]}, step_sizes, upload_ints(longest_first, rows.device())};
}

at::Tensor upload_ints(const std::vector<int32_t>& values, at::Device device) {
  const at::Tensor host = at::empty({std::ssize(values)}, at::kInt);
  std::ranges::copy(values, host.data_ptr<int32_t>());
  return upload(host, device);
}

at::Tensor upload_floats(const std::vector<float>& values, at::Device device) {
  const at::Tensor host = at::empty({std::ssize(values)}, at::kFloat);
  std::ranges::copy(values, host.data_ptr<float>());
  return upload(host, device);
}

}  // namespace qestrel
