#include "trainer/model/decoder_cache.h"

#include <numeric>

#include "trainer/kernels/attention.h"

namespace qestrel {

DecoderCache::DecoderCache(Tensors of_sources, const Side& source, int64_t heads)
    : to_sources_{.heads = heads}, of_sources_(std::move(of_sources)), lengths_(source.lengths) {
  for (at::Tensor& tensor : of_sources_) {
    tensor = tensor.slice(0, 0, -lengths_.back());  // Less the filler
    own_.push_back(tensor.new_empty({0, tensor.size(1)}));
  }
  lengths_.pop_back();
}

void DecoderCache::begin_step(int64_t hypotheses) {
  std::vector<int32_t> longer;
  longer.reserve(seen_.size() + hypotheses);
  for (int64_t i = 0; i < hypotheses; ++i) {
    longer.insert(longer.end(), seen_.begin() + i * steps_, seen_.begin() + (i + 1) * steps_);
    longer.push_back(int32_t(used_rows_ + i));
  }
  seen_ = std::move(longer);
  for (at::Tensor& own : own_) {
    if (used_rows_ + hypotheses <= own.size(0)) break;
    const at::Tensor larger = own.new_empty({2 * used_rows_ + 16 * hypotheses, own.size(1)});
    larger.slice(0, 0, used_rows_).copy_(own.slice(0, 0, used_rows_));
    own = larger;
  }
  used_rows_ += hypotheses;
  const at::Device device = own_.front().device();
  seen_on_device_ = upload_ints(seen_, device).view({hypotheses, ++steps_});
  to_sources_.queries = sentences_of(std::vector(lengths_.size(), hypotheses / std::ssize(lengths_)), device);
  to_sources_.keys = sentences_of(lengths_, device);
}

at::Tensor DecoderCache::attend_to_self(size_t layer, const at::Tensor& qkv) {
  own_[layer].slice(0, used_rows_ - qkv.size(0), used_rows_).copy_(qkv.slice(1, qkv.size(1) / 3));
  return cached_attention(qkv, own_[layer], seen_on_device_, to_sources_.heads);
}

at::Tensor DecoderCache::attend_to_source(size_t layer, const at::Tensor& queries) const {
  return cross_attention(queries, of_sources_[layer], to_sources_);
}

void DecoderCache::keep_hypotheses(const std::vector<int32_t>& rows) {
  std::vector<int32_t> kept;
  kept.reserve(rows.size() * steps_);
  for (const int32_t row : rows)
    kept.insert(kept.end(), seen_.begin() + row * steps_, seen_.begin() + (row + 1) * steps_);
  seen_ = std::move(kept);
}

void DecoderCache::keep_sources(const std::vector<int32_t>& numbers) {
  if (numbers.size() == lengths_.size()) return;
  std::vector<int64_t> starts(lengths_.size());
  std::exclusive_scan(lengths_.begin(), lengths_.end(), starts.begin(), int64_t(0));
  std::vector<int32_t> rows;
  std::vector<int64_t> lengths;
  for (const int32_t number : numbers) {
    lengths.push_back(lengths_[number]);
    for (int64_t j = 0; j < lengths.back(); ++j) rows.push_back(int32_t(starts[number] + j));
  }
  const at::Tensor index = upload_ints(rows, own_.front().device());
  for (at::Tensor& tensor : of_sources_) tensor = tensor.index_select(0, index);
  lengths_ = lengths;
}

}  // namespace qestrel
