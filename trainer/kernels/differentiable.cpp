#include "trainer/kernels/differentiable.h"

#include <ATen/ops/empty.h>
#include <c10/core/AutogradState.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <mutex>

namespace qestrel {
namespace {

using torch::autograd::AutogradContext;

struct Pending : torch::CustomClassHolder {
  std::function<Tensors(const Tensors&)> backward;
  std::vector<Parameter*> parameters;
};

struct Operation : torch::autograd::Function<Operation> {
  static Tensors forward(AutogradContext* context, at::TensorList /*inputs*/,
                         const std::function<Forward()>* run, const std::vector<Parameter*>* parameters) {
    Forward result = (*run)();
    auto pending = c10::make_intrusive<Pending>();
    pending->backward = std::move(result.backward);
    pending->parameters = *parameters;
    for (Parameter* parameter : *parameters) ++parameter->open_uses;
    context->saved_data["pending"] = c10::IValue::make_capsule(pending);
    context->set_materialize_grads(false);
    // The closure may hold an output. Were that the very tensor that holds this node, neither would be freed.
    for (at::Tensor& output : result.outputs) output = output.detach();
    return result.outputs;
  }

  static Tensors backward(AutogradContext* context, Tensors grads) {
    const auto pending =
        c10::static_intrusive_pointer_cast<Pending>(context->saved_data["pending"].toCapsule());
    for (at::Tensor& grad : grads) {
      if (grad.defined()) grad = grad.contiguous();
    }
    Tensors input_grads = std::exchange(pending->backward, nullptr)(grads);
    static std::mutex branches;  // What one of them calls may look at the parameters of another
    const std::scoped_lock lock(branches);
    for (Parameter* parameter : pending->parameters) {
      if (--parameter->open_uses == 0 && parameter->on_complete) parameter->on_complete();
    }
    input_grads.resize(input_grads.size() + 3);  // For the anchor, and forward's last two arguments
    return input_grads;
  }
};

}  // namespace

Tensors differentiable(const Tensors& inputs, const std::vector<Parameter*>& parameters,
                       const std::function<Forward()>& forward) {
  const bool trained = std::ranges::any_of(parameters, &Parameter::trained);
  if (!c10::GradMode::is_enabled() || !(trained || std::ranges::any_of(inputs, &at::Tensor::requires_grad))) {
    const c10::AutoGradMode no_graph(false);
    return forward().outputs;
  }
  // Autograd does not see the parameters, so an anchor makes it come back even if no input needs a gradient.
  Tensors anchored = inputs;
  anchored.push_back(at::empty({0}).requires_grad_());
  return Operation::apply(at::TensorList(anchored), &forward, &parameters);
}

Tensors in_branches(at::Device device, const std::vector<std::function<at::Tensor()>>& branches) {
  const Backend& backend = backend_for(device);
  Tensors ends(branches.size());
  backend.run_tasks(ends.size(), [&](size_t i) { ends[i] = branches[i](); });
  if (std::ranges::none_of(ends, &at::Tensor::requires_grad)) return ends;
  // Each branch keeps a graph of its own, which this node's backward pass goes through, the last one first.
  return differentiable({at::empty({0}).requires_grad_()}, {}, [&]() -> Forward {
    return {ends, [ends, &backend](const Tensors& grads) -> Tensors {
              backend.run_tasks(ends.size(), [&](size_t task) {
                const size_t i = ends.size() - 1 - task;
                if (ends[i].requires_grad() && grads[i].defined()) backward({{{}, ends[i], grads[i]}});
              });
              return {at::Tensor()};
            }};
  });
}

Loss summed_loss(const at::Tensor& values, const at::Tensor& scale) {
  const at::Tensor sum = values.sum();
  return {sum.detach(), sum, scale.reshape({})};
}

void backward(const std::vector<Loss>& losses) {
  Tensors roots;
  Tensors gradients;
  for (const Loss& loss : losses) {
    roots.push_back(loss.root);
    gradients.push_back(loss.gradient);
  }
  c10::AutogradState::get_tls_state().set_multithreading_enabled(false);  // Stay on this thread for a GPU too
  torch::autograd::backward(roots, gradients);
}

}  // namespace qestrel
