#include "trainer/model/model.h"

#include <algorithm>

namespace qestrel {

// Every piece goes through one encoder and two decoders. The count is of what those keep for the backward
// pass.
int64_t Model::pass_tokens() const {
  const auto [dim, ff, heads, layers] = config_.sizes;
  const int64_t element = parameters_.compute().element_size();
  const int64_t fp32_rows = 8 * layers + 24;      // The residual stream; the LSTMs' gates and cells
  const int64_t compute_rows = 28 * layers + 24;  // Norms, projections and attention; the vectors
  const int64_t per_piece = dim * (4 * fp32_rows + element * compute_rows) + 3 * layers * ff * element;
  const int64_t state = parameters_.values().numel() * (16 + element % 4);
  return std::max<int64_t>(backend_for(device()).activation_bytes(state) / per_piece, 256);
}

std::string Model::write(const fs::path& folder, const at::Tensor& weights, const Vocabulary& vocabulary,
                         int64_t steps) const {
  vocabulary.save(folder);
  ModelConfig config = config_;
  config.steps = steps;
  config.weights_checksum = write_safetensors(folder / ModelConfig::kWeightsName, parameters_.named(weights));
  config.write(folder);
  return config.weights_checksum;
}

}  // namespace qestrel
