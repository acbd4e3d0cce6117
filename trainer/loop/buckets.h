#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cluster/collectives.h"
#include "trainer/model/parameters.h"

namespace qestrel {

// Sums the gradients over the ranks, a bucket at a time, each as soon as the backward pass has filled it.
// Buckets go from the last parameter to the first, which is the order of the backward pass, on every rank.
class GradientBuckets {
 public:
  GradientBuckets(Parameters& parameters, std::unique_ptr<Collectives> collectives, int64_t bucket_bytes);
  GradientBuckets(const GradientBuckets&) = delete;
  GradientBuckets& operator=(const GradientBuckets&) = delete;
  ~GradientBuckets();

  // Call this between the last forward pass of a step and its backward pass. `totals` is summed too.
  void begin(const at::Tensor& totals);
  void finish();

 private:
  struct Bucket {
    std::span<float> grads;
    std::vector<Parameter*> parameters;
  };

  void start_complete_buckets();

  std::unique_ptr<Collectives> collectives_;
  std::vector<Bucket> buckets_;
  size_t next_ = 0;
};

}  // namespace qestrel
