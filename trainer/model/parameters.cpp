#include "trainer/model/parameters.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <c10/util/accumulate.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/error.h"
#include "support/hash.h"
#include "trainer/kernels/backend.h"
#include "trainer/kernels/cpu/products.h"
#include "trainer/kernels/rows/update.h"

namespace qestrel {
namespace {

int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

at::Tensor flat_buffer(int64_t size, const at::TensorOptions& options) {
  at::Tensor buffer = at::empty({size}, options);
  void* start = buffer.data_ptr();
  size_t bytes = buffer.nbytes();
  if (buffer.is_cpu() && std::align(getpagesize(), 1, start, bytes) != nullptr)
    madvise(start, bytes, MADV_HUGEPAGE);
  return buffer;
}

Parameter& Parameters::declare(std::string name, std::vector<int64_t> shape, Start start) {
  constexpr double kRoom = 1 << 24;  // For the layers that fine-tuning adds
  const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies());
  if (stored_bytes_ > 0 && double(size_) + count > double(stored_bytes_) + kRoom) {
    throw InputError(
        "the model's config.json has sizes for far more weights than its model.safetensors holds");
  }
  const int64_t offset = size_;
  size_ +=
      round_up(c10::multiply_integers(shape), 128);  // The matrix libraries are fastest on 256-byte bounds
  return slots_.emplace_back(Parameter{std::move(name)}, std::move(shape), start, offset).parameter;
}

void Parameters::end_group(double rate_factor) {
  size_ = round_up(size_, rows::kFlatRow);
  groups_.push_back({groups_.empty() ? 0 : groups_.back().end, size_, rate_factor});
}

void Parameters::allocate(const Compute& compute) {
  how_ = compute;
  if (compute.fixed) return;
  values_ = flat_buffer(size_, at::device(compute.device).dtype(at::kFloat)).zero_();
  compute_ = compute.type == at::kFloat ? values_
                                        : flat_buffer(size_, values_.options().dtype(compute.type)).zero_();
  for (Slot& slot : slots_) {
    slot.parameter.value = view_of(values_, slot);
    slot.parameter.compute = view_of(compute_, slot);
    slot.parameter.int16 = compute.multiplies_in_int16();
  }
}

void Parameters::allocate_gradients() {
  grads_ = zeros();
  auto group = groups_.begin();
  for (Slot& slot : slots_) {
    while (slot.offset >= group->end) ++group;
    if (group->rate_factor != 0) slot.parameter.grad = view_of(grads_, slot);
  }
}

// From a counter hash, so the start is the same on every rank, device and processor.
void Parameters::randomise(uint64_t seed) {
  const at::Tensor host = values_.is_cpu() ? values_ : at::zeros({size_}, at::kFloat);
  cpu_backend().run_tasks(slots_.size(), [&](size_t index) {
    const Slot& slot = slots_[index];
    const uint64_t key = hash_text(slot.parameter.name, seed);
    const double width = slot.start.deviation * std::sqrt(12.0);
    const std::span values(host.data_ptr<float>() + slot.offset, c10::multiply_integers(slot.shape));
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = float(slot.start.mean + width * (double(mix(key, i) >> 11) * 0x1p-53 - 0.5));
    }
  });
  assign(host);
}

void Parameters::load(const fs::path& path, std::string_view name_prefix) {
  if (how_.fixed) {
    // Nothing is copied, so the rows of a table that no sentence uses cost neither time nor memory.
    const Safetensors file(path);
    for (Slot& slot : slots_) fix(slot, file.tensor(slot.parameter.name, slot.shape));
    return;
  }
  NamedTensors tensors = named(values_);
  std::erase_if(tensors, [&](const auto& entry) { return !entry.first.starts_with(name_prefix); });
  read_safetensors(path, tensors);
  assign(values_);
}

void Parameters::fix_to(const Parameters& trained) {
  for (size_t i = 0; i < slots_.size(); ++i) fix(slots_[i], trained.slots_.at(i).parameter.value);
}

void Parameters::fix(Slot& slot, const at::Tensor& value) const {
  Parameter& parameter = slot.parameter;
  parameter.value = value.to(at::kCPU, at::kFloat);
  if (slot.shape.size() == 2) {
    parameter.fixed =
        std::make_shared<cpu::FixedMatrix>(parameter.value, how_.int8, how_.multiplies_in_int16());
    parameter.compute = at::empty(slot.shape, at::device(at::kMeta).dtype(how_.type));
  } else {
    parameter.compute = parameter.value.to(how_.type);
  }
}

void Parameters::calibrate(const std::function<void()>& pass) {
  const auto set = [&](bool calibrating) {
    for (const Slot& slot : slots_) {
      if (slot.parameter.fixed) slot.parameter.fixed->calibrating = calibrating;
    }
  };
  set(true);
  pass();
  set(false);
}

void Parameters::assign(const at::Tensor& flat) {
  part(values_, size_ - flat.numel(), size_).copy_(flat);
  compute_.copy_(values_);
}

at::Tensor Parameters::zeros() const {
  const auto trained =
      std::ranges::find_if(groups_, [](const Group& group) { return group.rate_factor != 0; });
  return flat_buffer(size_ - trained->begin, values_.options()).zero_();
}

at::Tensor Parameters::part(const at::Tensor& flat, int64_t begin, int64_t end) const {
  return flat.narrow(0, begin - (size_ - flat.numel()), end - begin);
}

at::Tensor Parameters::view_of(const at::Tensor& flat, const Slot& slot) const {
  return part(flat, slot.offset, slot.offset + c10::multiply_integers(slot.shape)).view(slot.shape);
}

NamedTensors Parameters::named(const at::Tensor& flat) const {
  NamedTensors tensors;
  for (const Slot& slot : slots_) {
    if (slot.offset >= size_ - flat.numel()) tensors.emplace_back(slot.parameter.name, view_of(flat, slot));
  }
  return tensors;
}

int64_t Parameters::count() const {
  int64_t count = 0;
  for (const Slot& slot : slots_) count += c10::multiply_integers(slot.shape);
  return count;
}

}  // namespace qestrel
