#include "trainer/checks/trial.h"

#include <ATen/Context.h>
#include <ATen/ops/randn.h>

#include <cmath>

namespace qestrel {

at::Tensor exact(const at::Tensor& x) {
  return x.detach().to(at::kCPU, at::kDouble, false, true).requires_grad_();
}

double relative_error(const at::Tensor& actual, const at::Tensor& expected) {
  if (!actual.defined() || actual.sizes() != expected.sizes()) return INFINITY;
  const auto error = exact(actual).sub(exact(expected)).norm().div(exact(expected).norm()).item<double>();
  return std::isnan(error) ? INFINITY : error;
}

Trial::Trial(const Compute& compute) : compute_(compute) { at::manual_seed(1); }

at::Tensor Trial::random(at::IntArrayRef shape) const {
  return at::randn(shape).to(compute_.device, compute_.type);
}

// The gradient starts at 1, which shows whether an operation adds to it or overwrites it.
Parameter Trial::parameter(at::IntArrayRef shape, double deviation) const {
  const at::Tensor values = random(shape).mul(deviation);
  return {"", values.to(at::kFloat), values, values.new_ones(shape, at::kFloat),
          compute_.multiplies_in_int16()};
}

void Trial::compare(const at::Tensor& actual, const at::Tensor& expected) {
  ++comparisons_;
  worst_error_ = std::max(worst_error_, relative_error(actual, expected));
}

void Trial::compare(const Tensors& inputs, const std::vector<Parameter*>& parameters,
                    const Function& operation, const Function& reference) {
  Tensors leaves;
  Tensors exact_leaves;
  for (const at::Tensor& input : inputs) {
    leaves.push_back(input.detach().requires_grad_());
    exact_leaves.push_back(exact(input));
  }
  for (const Parameter* each : parameters) exact_leaves.push_back(exact(each->value));
  const Tensors outputs = operation(leaves);
  const Tensors expected = reference(exact_leaves);

  std::vector<Loss> seeds;
  std::vector<Loss> exact_seeds;
  for (size_t i = 0; i < expected.size(); ++i) {
    compare(outputs.at(i), expected[i]);
    seeds.push_back({{}, outputs[i], random(outputs[i].sizes()).to(outputs[i].scalar_type())});
    exact_seeds.push_back({{}, expected[i], exact(seeds.back().gradient).detach()});
  }
  backward(seeds);
  backward(exact_seeds);
  for (size_t i = 0; i < exact_leaves.size(); ++i) {
    compare(i < leaves.size() ? leaves[i].grad() : parameters[i - leaves.size()]->grad.sub(1),
            exact_leaves[i].grad());
  }
}

}  // namespace qestrel
