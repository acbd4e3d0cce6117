#include "trainer/model/decoder_cache.h"

#include <ATen/ops/cat.h>

#include <numeric>

#include "trainer/kernels/attention.h"

namespace qestrel {
namespace {

Sentences equal_sentences(int64_t count, int64_t length, at::Device device) {
  return sentences_of(std::vector(count, length), device);
}

void keep_rows(Tensors& tensors, const std::vector<int32_t>& rows) {
  const at::Tensor index = upload_ints(rows, tensors.front().device());
  for (at::Tensor& tensor : tensors) tensor = tensor.index_select(0, index);
}

}  // namespace

DecoderCache::DecoderCache(Tensors of_sources, const Side& source, int64_t heads)
    : own_(of_sources.size()), of_sources_(std::move(of_sources)), lengths_(source.lengths), heads_(heads) {
  for (at::Tensor& tensor : of_sources_) tensor = tensor.slice(0, 0, -lengths_.back());  // Less the filler
  lengths_.pop_back();
}

at::Tensor DecoderCache::attend_to_self(size_t layer, const at::Tensor& qkv) {
  const int64_t dim = qkv.size(1) / 3;
  const at::Tensor newest = qkv.slice(1, dim).unsqueeze(1);
  at::Tensor& own = own_[layer];
  own = own.defined() ? at::cat({own, newest}, 1) : newest.contiguous();
  const AttentionLayout layout = {equal_sentences(qkv.size(0), 1, qkv.device()),
                                  equal_sentences(qkv.size(0), own.size(1), qkv.device()), heads_};
  return cross_attention(qkv.slice(1, 0, dim).contiguous(), own.flatten(0, 1), layout);
}

at::Tensor DecoderCache::attend_to_source(size_t layer, const at::Tensor& queries) const {
  const int64_t sources = std::ssize(lengths_);
  const AttentionLayout layout = {equal_sentences(sources, queries.size(0) / sources, queries.device()),
                                  sentences_of(lengths_, queries.device()), heads_};
  return cross_attention(queries, of_sources_[layer], layout);
}

void DecoderCache::keep_hypotheses(const std::vector<int32_t>& rows) { keep_rows(own_, rows); }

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
  keep_rows(of_sources_, rows);
  lengths_ = lengths;
}

}  // namespace qestrel
