#include "trainer/model/safetensors.h"

#include <ATen/ops/from_blob.h>
#include <c10/util/accumulate.h>
#include <sys/mman.h>

#include <map>

#include "support/hash.h"
#include "support/stored.h"

namespace qestrel {
namespace {

// The whole file. Writing to these bytes would change only this process's copy.
at::Tensor mapped(const fs::path& path) {
  const File file = File::open(path);
  const size_t size = fs::file_size(path);
  if (size < sizeof(uint64_t)) throw InputError("{} is cut short", path.string());
  void* bytes =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.descriptor(), 0);
  if (bytes == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  return at::from_blob(bytes, {int64_t(size)}, [size](void* start) { munmap(start, size); }, at::kByte);
}

}  // namespace

std::string write_safetensors(const fs::path& path, const NamedTensors& tensors) {
  Json entries = Json::object();
  size_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    entries[name] = {{"dtype", "F32"},
                     {"shape", tensor.sizes().vec()},
                     {"data_offsets", {offset, offset + tensor.nbytes()}}};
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
    write({static_cast<const char*>(host.data_ptr()), host.nbytes()});
  }
  file.flush();
  return checksum.hex();
}

Safetensors::Safetensors(const fs::path& path) : path_(path), data_(mapped(path)) {
  const uint64_t length = *static_cast<const uint64_t*>(data_.data_ptr());
  if (length > data_.nbytes() - sizeof length)
    throw InputError("{} is not a safetensors file", path.string());
  entries_ = parse_json<nlohmann::json>(
      std::string(static_cast<const char*>(data_.data_ptr()) + sizeof length, length));
  if (!entries_.is_object()) throw InputError("{} is damaged: its header is not JSON", path.string());
  data_ = data_.slice(0, int64_t(sizeof length + length));
}

at::Tensor Safetensors::tensor(const std::string& name, at::IntArrayRef shape) const try {
  static const std::map<std::string, at::ScalarType> kTypes = {
      {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}};
  if (!entries_.contains(name)) throw InputError("{} lacks the weight {}", path_.string(), name);
  const auto& entry = entries_[name];
  const auto type = kTypes.find(entry.at("dtype"));
  if (type == kTypes.end() || entry.at("shape").get<std::vector<int64_t>>() != shape.vec()) {
    throw InputError("{}: {} is {} {}, and the model needs F32 {}", path_.string(), name,
                     entry.at("dtype").dump(), entry.at("shape").dump(), Json(shape.vec()).dump());
  }
  const auto element = int64_t(at::elementSize(type->second));
  const auto start = entry.at("data_offsets").at(0).get<int64_t>();
  const int64_t size = c10::multiply_integers(shape) * element;
  if (start < 0 || start > data_.numel() - size) throw InputError("{} is cut short", path_.string());
  const at::Tensor bytes = data_.narrow(0, start, size);
  return (bytes.storage_offset() % element == 0 ? bytes : bytes.clone()).view(type->second).view(shape);
} catch (const Json::exception& error) {
  throw InputError("{} is damaged: {}", path_.string(), error.what());
}

std::vector<std::string> Safetensors::names() const {
  std::vector<std::string> names;
  for (const auto& entry : entries_.items()) names.push_back(entry.key());
  return names;
}

void read_safetensors(const fs::path& path, const NamedTensors& tensors) {
  const Safetensors file(path);
  for (const auto& [name, tensor] : tensors) tensor.copy_(file.tensor(name, tensor.sizes()));
}

}  // namespace qestrel
