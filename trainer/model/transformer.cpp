#include "trainer/model/transformer.h"

#include <bit>
#include <cmath>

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

Transformer::Transformer(const Scope& scope, const Sizes& sizes, Role role)
    : heads_(sizes.heads), start_(scope / "norm", sizes.dim) {
  const int64_t dim = sizes.dim;
  for (int64_t number = 0; number < sizes.layers; ++number) {
    const Scope self = scope / std::to_string(number) / "self";
    const Scope cross = scope / std::to_string(number) / "cross";
    const Scope feed = scope / std::to_string(number) / "feed";
    const auto cross_attention = [&]() -> std::optional<CrossAttention> {
      if (role == Role::kEncoder) return std::nullopt;
      return CrossAttention{{cross / "queries", dim, dim},
                            {cross / "keys_values", dim, 2 * dim},
                            {cross / "output", dim, dim},
                            {cross / "norm", dim}};
    };
    layers_.push_back({{{self / "qkv", dim, 3 * dim}, {self / "output", dim, dim}, {self / "norm", dim}},
                       cross_attention(),
                       {{feed / "up", dim, sizes.ff}, {feed / "down", sizes.ff, dim}, {feed / "norm", dim}}});
  }
}

at::Tensor Transformer::operator()(const at::Tensor& embedded, const Side& side, const Step& step,
                                   const Memory& memory) const {
  Stream x = start_({}, embedded, side, step);
  for (const auto& [self, cross, feed] : layers_) {
    const AttentionLayout within = {side.sentences, side.sentences, heads_, /*causal=*/cross.has_value()};
    x = self.end(x, self.output(self_attention(self.qkv(x.normed), within)), side, step);
    if (cross) {
      const AttentionLayout across = {side.sentences, memory.side->sentences, heads_};
      const at::Tensor queries = cross->queries(x.normed);
      x = cross->end(x, cross->output(cross_attention(queries, cross->keys_values(memory.states), across)),
                     side, step);
    }
    x = feed.end(x, feed.down(feed.up(x.normed, Activation::kRelu)), side, step);
  }
  return x.normed;
}

Embedding::Embedding(const Scope& scope, int64_t rows, int64_t dim)
    : table_(scope.declare("embedding", {rows, dim}, {.deviation = 1 / std::sqrt(double(dim))})) {}

at::Tensor Embedding::operator()(const at::Tensor& pieces, const at::Tensor& positions,
                                 int64_t longest) const {
  const int64_t dim = table_.value.size(1);
  if (!sinusoids_.defined() || sinusoids_.size(0) < longest) {
    const auto table = sinusoids(int64_t(std::bit_ceil(uint64_t(longest))), dim);
    sinusoids_ = upload_floats(table, pieces.device()).view({-1, dim}).to(table_.compute.scalar_type());
  }
  return sinusoids_.index_select(0, positions).add(lookup(table_, pieces), std::sqrt(double(dim)));
}

}  // namespace qestrel
