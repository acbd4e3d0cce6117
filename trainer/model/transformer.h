#pragma once

#include <optional>
#include <vector>

#include "trainer/model/layers.h"
#include "trainer/model/sizes.h"

namespace qestrel {

// What a decoder attends to: the encoder's states and the side that they belong to.
struct Memory {
  at::Tensor states;  // [tokens, dim]
  const Side* side = nullptr;
};

// A stack of pre-norm transformer layers. A decoder's self-attention is causal, and it attends to a Memory.
class Transformer {
 public:
  enum class Role : uint8_t { kEncoder, kDecoder };

  Transformer(const Scope& scope, const Sizes& sizes, Role role);

  // embedded: [tokens of `side`, dim]. Returns the last layer's normalised states, of the same shape.
  at::Tensor operator()(const at::Tensor& embedded, const Side& side, const Step& step,
                        const Memory& memory = {}) const;

 private:
  struct SelfAttention {
    Linear qkv;
    Linear output;
    AddNorm end;
  };
  struct CrossAttention {
    Linear queries;
    Linear keys_values;
    Linear output;
    AddNorm end;
  };
  struct FeedForward {
    Linear up;
    Linear down;
    AddNorm end;
  };
  struct Layer {
    SelfAttention self;
    std::optional<CrossAttention> cross;
    FeedForward feed;
  };

  int64_t heads_;
  AddNorm start_;
  std::vector<Layer> layers_;
};

// Pieces, scaled, plus sinusoidal positions.
class Embedding {
 public:
  Embedding(const Scope& scope, int64_t rows, int64_t dim);

  at::Tensor operator()(const at::Tensor& pieces, const at::Tensor& positions, int64_t longest) const;

 private:
  Parameter& table_;
  mutable at::Tensor sinusoids_;  // Grows with the longest sentence seen
};

}  // namespace qestrel
