#include "trainer/model/safetensors.h"

#include <map>

#include "support/hash.h"
#include "support/stored.h"

namespace qestrel {
namespace {

std::span<char> bytes_of(const at::Tensor& host) {
  return {static_cast<char*>(host.data_ptr()), host.nbytes()};
}

Json shape_of(const at::Tensor& tensor) { return tensor.sizes().vec(); }

class Reader {
 public:
  explicit Reader(const fs::path& path) : path_(path), file_(File::open(path)) {
    uint64_t length = 0;
    fill(0, {reinterpret_cast<char*>(&length), sizeof length});
    if (length > fs::file_size(path)) throw InputError("{} is not a safetensors file", path.string());
    std::string header(length, ' ');
    fill(sizeof length, header);
    start_ = sizeof length + length;
    entries_ = parse_json<nlohmann::json>(header);
    if (!entries_.is_object()) throw InputError("{} is damaged: its header is not JSON", path.string());
  }

  const nlohmann::json& entries() const { return entries_; }

  void read(const std::string& name, const at::Tensor& tensor) {
    static const std::map<std::string, at::ScalarType> kTypes = {
        {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}};
    if (!entries_.contains(name)) throw InputError("{} lacks the weight {}", path_.string(), name);
    const auto& entry = entries_[name];
    const auto type = kTypes.find(entry.at("dtype"));
    if (type == kTypes.end() || entry.at("shape").get<std::vector<int64_t>>() != tensor.sizes().vec()) {
      throw InputError("{}: {} is {} {}, and the model needs F32 {}", path_.string(), name,
                       entry.at("dtype").dump(), entry.at("shape").dump(), shape_of(tensor).dump());
    }
    const bool direct = tensor.is_cpu() && type->second == at::kFloat;
    const at::Tensor host =
        direct ? tensor : tensor.new_empty(tensor.sizes(), at::device(at::kCPU).dtype(type->second));
    fill(start_ + entry.at("data_offsets").at(0).get<uint64_t>(), bytes_of(host));
    tensor.copy_(host);
  }

 private:
  void fill(uint64_t offset, std::span<char> bytes) {
    file_.seek(offset);
    if (file_.read(bytes) != bytes.size()) throw InputError("{} is cut short", path_.string());
  }

  fs::path path_;
  File file_;
  uint64_t start_ = 0;
  nlohmann::json entries_;
};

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

std::vector<std::string> safetensors_names(const fs::path& path) {
  const Reader reader(path);
  std::vector<std::string> names;
  for (const auto& entry : reader.entries().items()) names.push_back(entry.key());
  return names;
}

void read_safetensors(const fs::path& path, const NamedTensors& tensors) try {
  Reader reader(path);
  for (const auto& [name, tensor] : tensors) reader.read(name, tensor);
} catch (const Json::exception& error) {
  throw InputError("{} is damaged: {}", path.string(), error.what());
}

}  // namespace qestrel
