#include "trainer/model/transformer.h"

#include <bit>
#include <cmath>
#include <map>

#include "trainer/kernels/attention.h"

namespace qestrel {
namespace {

// [positions, dim]: sines in the first half of the columns and cosines in the second.
std::vector<float> sinusoids(int64_t positions, int64_t dim) {
  std::vector<float> table(positions * dim);
  for (int64_t i = 0; i < dim / 2; ++i) {
    const double frequency = std::pow(10000.0, -2.0 * double(i) / double(dim));
    for (int64_t position = 0; position < positions; ++position) {
      table[position * dim + i] = float(std::sin(double(position) * frequency));
      table[position * dim + dim / 2 + i] = float(std::cos(double(position) * frequency));
    }
  }
  return table;
}

}  // namespace

Transformer::Transformer(const Scope& scope, const Sizes& sizes, Role role, const LayerStyle& style)
    : heads_(sizes.heads), style_(style), start_(scope / "norm", sizes.dim, style.epsilon) {
  const int64_t dim = sizes.dim;
  for (int64_t number = 0; number < sizes.layers; ++number) {
    if (number == style.frozen_layers) scope.parameters.end_group(0);
    const Scope self = scope / std::to_string(number) / "self";
    const Scope cross = scope / std::to_string(number) / "cross";
    const Scope feed = scope / std::to_string(number) / "feed";
    const auto cross_attention = [&]() -> std::unique_ptr<CrossAttention> {
      if (role == Role::kEncoder) return nullptr;
      return std::make_unique<CrossAttention>(CrossAttention{{cross / "queries", dim, dim},
                                                             {cross / "keys_values", dim, 2 * dim},
                                                             {cross / "output", dim, dim},
                                                             {cross / "norm", dim, style.epsilon}});
    };
    layers_.push_back(
        {{{self / "qkv", dim, 3 * dim}, {self / "output", dim, dim}, {self / "norm", dim, style.epsilon}},
         cross_attention(),
         {{feed / "up", dim, sizes.ff},
          {feed / "down", sizes.ff, dim},
          {feed / "norm", dim, style.epsilon}}});
  }
}

Stream Transformer::add(const AddNorm& end, const Stream& x, const at::Tensor& branch, const Side& side,
                        const Step& step) const {
  return end(style_.post_norm ? Stream{x.normed.to(at::kFloat)} : x, branch, side, step);
}

at::Tensor Transformer::feed_forward(const FeedForward& feed, const at::Tensor& x) const {
  return feed.down(feed.up(x, style_.gelu ? Activation::kGelu : Activation::kRelu));
}

at::Tensor Transformer::run(const at::Tensor& embedded, const Side& side, const Step& step,
                            const Attend& to_self, const Attend& to_memory) const {
  Stream x = start_({}, embedded, side, step);
  for (size_t i = 0; const auto& [self, cross, feed] : layers_) {
    x = add(self.end, x, self.output(to_self(i, self.qkv(x.normed))), side, step);
    if (cross) x = add(cross->end, x, cross->output(to_memory(i, cross->queries(x.normed))), side, step);
    x = add(feed.end, x, feed_forward(feed, x.normed), side, step);
    ++i;
  }
  return x.normed;
}

at::Tensor Transformer::operator()(const at::Tensor& embedded, const Side& side, const Step& step,
                                   const Memory& memory) const {
  const auto to_self = [&](size_t layer, const at::Tensor& qkv) {
    return self_attention(
        qkv, {side.sentences, side.sentences, heads_, /*causal=*/layers_[layer].cross != nullptr});
  };
  const auto to_memory = [&](size_t layer, const at::Tensor& queries) {
    return cross_attention(queries, layers_[layer].cross->keys_values(memory.states),
                           {side.sentences, memory.side->sentences, heads_});
  };
  return run(embedded, side, step, to_self, to_memory);
}

DecoderCache Transformer::begin_decoding(const Memory& memory) const {
  Tensors keys_values;
  for (const Layer& layer : layers_) keys_values.push_back(layer.cross->keys_values(memory.states));
  return {keys_values, *memory.side, heads_};
}

at::Tensor Transformer::decode(const at::Tensor& embedded, DecoderCache& cache) const {
  cache.begin_step(embedded.size(0));
  return run(embedded, {}, {}, std::bind_front(&DecoderCache::attend_to_self, &cache),
             std::bind_front(&DecoderCache::attend_to_source, &cache));
}

Embedding::Embedding(const Scope& scope, int64_t rows, int64_t dim)
    : table_(scope.declare("embedding", {rows, dim}, {.deviation = 1 / std::sqrt(double(dim))})) {}

at::Tensor Embedding::positions_up_to(int64_t longest) const {
  const std::scoped_lock lock(growing_);
  if (sinusoids_.empty() || sinusoids_.back().size(0) < longest) {
    const int64_t dim = table_.value.size(1);
    const auto table = sinusoids(int64_t(std::bit_ceil(uint64_t(longest))), dim);
    sinusoids_.push_back(
        upload_floats(table, table_.value.device()).view({-1, dim}).to(table_.compute.scalar_type()));
  }
  return sinusoids_.back();
}

at::Tensor Embedding::operator()(const at::Tensor& pieces, const at::Tensor& positions,
                                 int64_t longest) const {
  const double scale = std::sqrt(double(table_.value.size(1)));
  return positions_up_to(longest).index_select(0, positions).add(lookup(table_, pieces), scale);
}

Preset transformer_preset(const std::string& name) {
  const std::map<std::string, Preset> presets = {
      {"tiny", {{.dim = 128, .ff = 512, .heads = 4, .layers = 2}, 2048, 3e-3, 300}},
      {"small", {{.dim = 256, .ff = 1024, .heads = 4, .layers = 3}, 8192, 2e-3, 1000}},
      {"paper", {{.dim = 512, .ff = 2048, .heads = 8, .layers = 6}, 50000, 1e-3, 4000}}};
  return presets.at(name);
}

}  // namespace qestrel
