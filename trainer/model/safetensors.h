#pragma once

#include <ATen/core/Tensor.h>

#include <string>
#include <utility>
#include <vector>

#include "support/stored.h"

namespace qestrel {

// Contiguous fp32 tensors on any device.
using NamedTensors = std::vector<std::pair<std::string, at::Tensor>>;

// Returns the file's checksum.
std::string write_safetensors(const fs::path& path, const NamedTensors& tensors);

// A file that is mapped into memory.
class Safetensors {
 public:
  explicit Safetensors(const fs::path& path);

  // A view of the file, in full or half precision, which keeps it mapped.
  // A tensor that is missing or has another shape is an InputError.
  at::Tensor tensor(const std::string& name, at::IntArrayRef shape) const;

  std::vector<std::string> names() const;

 private:
  fs::path path_;
  at::Tensor data_;  // The bytes after the header
  nlohmann::json entries_;
};

// Fills each tensor from the file.
void read_safetensors(const fs::path& path, const NamedTensors& tensors);

}  // namespace qestrel
