#include "trainer/loop/buckets.h"

#include <algorithm>
#include <ranges>

namespace qestrel {

GradientBuckets::GradientBuckets(Parameters& parameters, std::unique_ptr<Collectives> collectives,
                                 int64_t bucket_bytes)
    : collectives_(std::move(collectives)) {
  for (auto& slot : std::views::reverse(parameters.slots())) {
    Parameter& parameter = slot.parameter;
    if (!parameter.trained()) continue;
    auto* const first = parameter.grad.data_ptr<float>();
    if (buckets_.empty() || int64_t(buckets_.back().grads.size_bytes()) >= bucket_bytes) {
      buckets_.push_back({{first, size_t(parameter.grad.numel())}, {}});
    }
    Bucket& bucket = buckets_.back();
    bucket.grads = {first, std::to_address(bucket.grads.end())};
    bucket.parameters.push_back(&parameter);
    parameter.on_complete = [this] { start_complete_buckets(); };
  }
  next_ = buckets_.size();
}

GradientBuckets::~GradientBuckets() {
  for (const Bucket& bucket : buckets_) {
    for (Parameter* parameter : bucket.parameters) parameter->on_complete = nullptr;
  }
}

void GradientBuckets::begin(const at::Tensor& totals) {
  collectives_->start_sum({totals.data_ptr<float>(), size_t(totals.numel())});
  next_ = 0;
  start_complete_buckets();
}

void GradientBuckets::finish() {
  while (next_ < buckets_.size()) collectives_->start_sum(buckets_[next_++].grads);
  collectives_->finish();
}

void GradientBuckets::start_complete_buckets() {
  const auto complete = [](const Parameter* parameter) { return parameter->open_uses == 0; };
  while (next_ < buckets_.size() && std::ranges::all_of(buckets_[next_].parameters, complete)) {
    collectives_->start_sum(buckets_[next_++].grads);
  }
}

}  // namespace qestrel
