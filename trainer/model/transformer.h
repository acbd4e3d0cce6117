#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "trainer/model/architecture.h"
#include "trainer/model/decoder_cache.h"
#include "trainer/model/layers.h"
#include "trainer/model/sizes.h"

namespace qestrel {

// What a decoder attends to: the encoder's states and the side that they belong to.
struct Memory {
  at::Tensor states;  // [tokens, dim]
  const Side* side = nullptr;
};

// The defaults are those of the models that Qestrel pretrains.
struct LayerStyle {
  bool post_norm = false;  // The residual stream goes through each norm, not past it
  bool gelu = false;       // In place of ReLU
  float epsilon = kNormEpsilon;
  std::optional<int64_t> frozen_layers;  // If given, these and all parameters before them are a frozen group
};

// A stack of transformer layers. A decoder's self-attention is causal, and it attends to a Memory.
class Transformer {
 public:
  enum class Role : uint8_t { kEncoder, kDecoder };

  Transformer(const Scope& scope, const Sizes& sizes, Role role, const LayerStyle& style = {});

  // embedded: [tokens of `side`, dim]. Returns the last layer's normalised states, of the same shape.
  at::Tensor operator()(const at::Tensor& embedded, const Side& side, const Step& step,
                        const Memory& memory = {}) const;

  // A decoder's states one position at a time. embedded: [hypotheses, dim]
  DecoderCache begin_decoding(const Memory& memory) const;
  at::Tensor decode(const at::Tensor& embedded, DecoderCache& cache) const;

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
    std::unique_ptr<CrossAttention> cross;  // Null in an encoder
    FeedForward feed;
  };

  // Takes a layer's number and its projections: qkv for self-attention, and the queries for the other.
  using Attend = std::function<at::Tensor(size_t, const at::Tensor&)>;

  at::Tensor run(const at::Tensor& embedded, const Side& side, const Step& step, const Attend& to_self,
                 const Attend& to_memory) const;
  Stream add(const AddNorm& end, const Stream& x, const at::Tensor& branch, const Side& side,
             const Step& step) const;
  at::Tensor feed_forward(const FeedForward& feed, const at::Tensor& x) const;

  int64_t heads_;
  LayerStyle style_;
  AddNorm start_;
  std::vector<Layer> layers_;
};

// Pieces, scaled, plus sinusoidal positions.
class Embedding {
 public:
  Embedding(const Scope& scope, int64_t rows, int64_t dim);

  at::Tensor operator()(const at::Tensor& pieces, const at::Tensor& positions, int64_t longest) const;
  Parameter& table() const { return table_; }

 private:
  at::Tensor positions_up_to(int64_t longest) const;

  Parameter& table_;
  mutable std::mutex growing_;
  mutable Tensors sinusoids_;  // Ever longer. A recorded graph may still read an earlier one
};

// The sizes and settings of every model that is made of these.
Preset transformer_preset(const std::string& name);

}  // namespace qestrel
