#include "trainer/model/model.h"

#include <algorithm>

namespace qestrel {

namespace {

// What a pass keeps for its backward pass, where the compute type has `element` bytes. In the bi-directional
// model every piece goes through one encoder and two decoders. The other models need less.
int64_t bytes_per_piece(const Sizes& sizes, int64_t element) {
  const int64_t fp32_rows = 8 * sizes.layers + 24;      // The residual stream; the LSTMs' gates and cells
  const int64_t compute_rows = 28 * sizes.layers + 24;  // Norms, projections and attention; the vectors
  return sizes.dim * (4 * fp32_rows + element * compute_rows) + 3 * sizes.layers * sizes.ff * element;
}

}  // namespace

int64_t Model::pass_tokens() const {
  const int64_t element = int64_t(at::elementSize(parameters_.how().type));
  const int64_t state = parameters_.count() * (16 + element % 4);
  return std::max<int64_t>(
      backend_for(device()).activation_bytes(state) / bytes_per_piece(config_.sizes, element), 256);
}

std::string Model::write(const fs::path& folder, const at::Tensor& weights, const Belongings& belongings,
                         int64_t steps) const {
  belongings.vocabulary.save(folder);
  for (size_t i = 0; i < config_.parts.size(); ++i)
    belongings.parts.at(i).copy_to(folder / config_.parts[i].folder);
  ModelConfig config = config_;
  config.steps = steps;
  config.weights_checksum = write_safetensors(folder / ModelConfig::kWeightsName, parameters_.named(weights));
  config.write(folder);
  return config.weights_checksum;
}

}  // namespace qestrel
