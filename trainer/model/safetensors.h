#pragma once

#include <ATen/core/Tensor.h>

#include <string>
#include <utility>
#include <vector>

#include "support/files.h"

namespace qestrel {

// Contiguous fp32 tensors on any device.
using NamedTensors = std::vector<std::pair<std::string, at::Tensor>>;

// Returns the file's checksum.
std::string write_safetensors(const fs::path& path, const NamedTensors& tensors);

std::vector<std::string> safetensors_names(const fs::path& path);

// Fills each tensor from the file, which may hold it in half precision.
// One that is missing or has another shape there is an InputError.
void read_safetensors(const fs::path& path, const NamedTensors& tensors);

}  // namespace qestrel
