#include "trainer/model/safetensors.h"

#include "support/hash.h"
#include "support/stored.h"

namespace qestrel {
namespace {

std::span<char> bytes_of(const at::Tensor& host) {
  return {static_cast<char*>(host.data_ptr()), host.nbytes()};
}

Json shape_of(const at::Tensor& tensor) { return tensor.sizes().vec(); }

}  // namespace

std::string write_safetensors(const fs::path& path, const NamedTensors& tensors) {
  Json entries = Json::object();
  size_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    entries[name] = {
        {"dtype", "F32"}, {"shape", shape_of(tensor)}, {"data_offsets", {offset, offset + tensor.nbytes()}}};
    offset += tensor.nbytes();
  }
  std::string header = entries.dump();
  header.resize((header.size() + 7) / 8 * 8, ' ');
  const uint64_t length = header.size();
  File file = File::create(path);
  Checksum checksum;
  size_t cached = 0;
  const auto write = [&](std::string_view bytes) {
    checksum.add(bytes);
    file.write(bytes);
    // Gigabytes of fresh page cache cost more than the writing does, and count against a job's memory.
    cached += bytes.size();
    if (cached < 64 << 20) return;
    file.sync_and_uncache();
    cached = 0;
  };
  write({reinterpret_cast<const char*>(&length), sizeof length});
  write(header);
  for (const auto& entry : tensors) {
    const at::Tensor host = entry.second.cpu();
    write({bytes_of(host).data(), host.nbytes()});
  }
  file.flush();
  return checksum.hex();
}

void read_safetensors(const fs::path& path, const NamedTensors& tensors) try {
  File file = File::open(path);
  const auto fill = [&](uint64_t offset, std::span<char> bytes) {
    file.seek(offset);
    if (file.read(bytes) != bytes.size()) throw InputError("{} is cut short", path.string());
  };
  uint64_t length = 0;
  fill(0, {reinterpret_cast<char*>(&length), sizeof length});
  if (length > fs::file_size(path)) throw InputError("{} is not a safetensors file", path.string());
  std::string header(length, ' ');
  fill(sizeof length, header);
  const auto entries = nlohmann::json::parse(header);
  for (const auto& [name, tensor] : tensors) {
    if (!entries.contains(name)) throw InputError("{} lacks the weight {}", path.string(), name);
    const auto& entry = entries[name];
    if (entry.at("dtype") != "F32" || entry.at("shape").get<std::vector<int64_t>>() != tensor.sizes().vec()) {
      throw InputError("{}: {} is {} {}, and the model needs F32 {}", path.string(), name,
                       entry.at("dtype").dump(), entry.at("shape").dump(), shape_of(tensor).dump());
    }
    const at::Tensor host = tensor.is_cpu() ? tensor : tensor.new_empty(tensor.sizes(), at::kCPU);
    fill(sizeof length + length + entry.at("data_offsets").at(0).get<uint64_t>(), bytes_of(host));
    tensor.copy_(host);
  }
} catch (const Json::exception& error) {
  throw InputError("{} is damaged: {}", path.string(), error.what());
}

}  // namespace qestrel
