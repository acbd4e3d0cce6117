#pragma once

#include <deque>
#include <string>
#include <vector>

#include "trainer/kernels/compute.h"
#include "trainer/kernels/parameter.h"
#include "trainer/model/safetensors.h"

namespace qestrel {

// A parameter starts uniformly distributed, with this mean and standard deviation.
struct Start {
  double mean = 0;
  double deviation = 0;
};

// Uninitialised. In main memory it has huge pages where the system gives them.
at::Tensor flat_buffer(int64_t size, const at::TensorOptions& options);

// All parameters of a model in one flat buffer, in the order in which its layers declare them.
// Gradients and optimiser state have buffers of the same layout, which leave out the frozen
// parameters at its start.
class Parameters {
 public:
  struct Slot {
    Parameter parameter;
    std::vector<int64_t> shape;
    Start start;
    int64_t offset;
  };

  // Neighbouring parameters that learn at their own multiple of the rate. A factor of 0 freezes them.
  struct Group {
    int64_t begin;
    int64_t end;
    double rate_factor;
  };

  // With the size of the file that they will be loaded from, sizes far beyond it are refused unallocated.
  explicit Parameters(int64_t stored_bytes = 0) : stored_bytes_(stored_bytes) {}

  Parameter& declare(std::string name, std::vector<int64_t> shape, Start start);
  void end_group(double rate_factor);  // Of the parameters declared since the last group

  // After the last group. Fixed weights get no buffers, and come from load() or fix_to().
  void allocate(const Compute& compute);
  void allocate_gradients();

  void randomise(uint64_t seed);
  void load(const fs::path& path, std::string_view name_prefix = "");  // Those whose names start so
  void assign(const at::Tensor& flat);                                 // Those that it holds

  void fix_to(const Parameters& trained);  // Of the same model

  // For int8, before any other pass: `pass` runs the model on some fixed input. See cpu::FixedMatrix.
  void calibrate(const std::function<void()>& pass);

  at::Tensor zeros() const;  // A new fp32 buffer, from the first trained parameter on

  // These take a whole buffer, or one of that length.
  NamedTensors named(const at::Tensor& flat) const;
  at::Tensor part(const at::Tensor& flat, int64_t begin, int64_t end) const;

  std::deque<Slot>& slots() { return slots_; }
  const std::vector<Group>& groups() const { return groups_; }
  int64_t count() const;
  const Compute& how() const { return how_; }
  const at::Tensor& values() const { return values_; }
  const at::Tensor& compute() const { return compute_; }
  const at::Tensor& grads() const { return grads_; }

 private:
  void fix(Slot& slot, const at::Tensor& value) const;
  at::Tensor view_of(const at::Tensor& flat, const Slot& slot) const;

  int64_t stored_bytes_;
  std::deque<Slot> slots_;
  std::vector<Group> groups_;
  int64_t size_ = 0;
  Compute how_;
  at::Tensor values_;
  at::Tensor compute_;  // `values_` itself in fp32
  at::Tensor grads_;
};

}  // namespace qestrel
