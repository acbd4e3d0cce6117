#include "trainer/kernels/gru.h"

#include "trainer/kernels/differentiable.h"
#include "trainer/kernels/dispatch.h"

namespace qestrel {
namespace {

// The attention's share of each step, with what it keeps for the backward pass.
class Attention {
 public:
  Attention(GruSource source, const at::Tensor& from_hidden)
      : source_(std::move(source)),
        from_hidden_(from_hidden),
        units_(int(source_.keys.size(1))),
        project_(source_.context_weight, /*many=*/true),
        contexts_(from_hidden.new_empty({from_hidden.size(0), 2 * int64_t(units_)})),
        rounded_(source_.keys.new_empty(contexts_.sizes())),
        log_sums_(from_hidden.new_empty({from_hidden.size(0)})) {}

  const at::Tensor& contexts() const { return rounded_; }

  // A step's tokens start at `first`. from_context: [its sentences, 3 * units]
  void forward(int64_t first, const at::Tensor& from_context) const {
    const int64_t count = from_context.size(0);
    run_rows(rounded_, count, [&]<class T>(T) {
      return rows::AdditiveAttention<T>{attended<T>(first), data<float>(contexts_, first),
                                        data<T>(rounded_, first), data<float>(log_sums_, first)};
    });
    project_(from_context, rounded_.narrow(0, first, count));
  }

  void begin_backward(const at::Tensor& output_grad) {
    const int64_t sentences = source_.sentences.size(0);
    output_grad_ = output_grad;
    context_grad_ = contexts_.new_empty({sentences, contexts_.size(1)});
    scratch_ = contexts_.new_empty(context_grad_.sizes());
    key_grad_ = contexts_.new_zeros(source_.keys.sizes());
    value_grad_ = contexts_.new_zeros(source_.values.sizes());
    v_grad_ = contexts_.new_zeros({sentences, units_});
  }

  // Takes the gradient of a step's gates, and fills in that of its queries.
  void backward(int64_t first, const at::Tensor& gate_grad, const at::Tensor& from_hidden_grad) const {
    const int64_t count = gate_grad.size(0);
    matmul(context_grad_.narrow(0, 0, count), gate_grad, source_.context_weight.compute);
    run_rows(rounded_, count, [&]<class T>(T) {
      return rows::AdditiveAttentionBackward<T>{attended<T>(first),
                                                data<float>(contexts_, first),
                                                data<float>(log_sums_, first),
                                                data<T>(output_grad_, first),
                                                data<float>(context_grad_),
                                                data<float>(scratch_),
                                                data<float>(key_grad_),
                                                data<float>(value_grad_),
                                                data<float>(v_grad_),
                                                data<T>(from_hidden_grad) + 3 * units_};
    });
  }

  // Takes all steps' gradients of the gates, and returns them with those of the keys and values.
  Tensors end_backward(const at::Tensor& gate_grad) const {
    if (source_.v.trained()) {
      add_column_sums(source_.v.grad, v_grad_);
      matmul(source_.context_weight.grad, gate_grad.t(), rounded_, {.accumulate = true});
    }
    return {gate_grad, key_grad_.to(gate_grad.scalar_type()), value_grad_.to(gate_grad.scalar_type())};
  }

 private:
  template <class T>
  rows::Attended<T> attended(int64_t first) const {
    return {data<T>(source_.keys),
            data<T>(source_.values),
            data<float>(source_.v.value),
            data<int32_t>(source_.offsets),
            data<int32_t>(source_.sentences),
            data<float>(from_hidden_, first) + 3 * units_,
            units_};
  }

  GruSource source_;
  at::Tensor from_hidden_;
  int units_;
  Projection project_;
  at::Tensor contexts_, rounded_, log_sums_;
  at::Tensor output_grad_, context_grad_, scratch_, key_grad_, value_grad_, v_grad_;
};

// What the forward pass leaves for the backward pass.
struct Trace {
  std::vector<int64_t> sizes;
  at::Tensor from_hidden;      // [tokens, the recurrent matrix's rows]
  at::Tensor gates;            // [tokens, 3 * units]
  at::Tensor states;           // [sentences + tokens, units]: a step of zeros, and then each step's
  at::Tensor previous_hidden;  // [tokens, units]
  std::shared_ptr<Attention> attention;

  float* previous_states(int64_t t, int64_t first) const {
    return data<float>(states, t > 0 ? sizes[0] + first - sizes[t - 1] : 0);
  }
};

Tensors through_time(const Trace& trace, const Tensors& grads, Parameter& recurrent) {
  const std::vector<int64_t>& sizes = trace.sizes;
  const int units = int(grads[0].size(1));
  const at::Tensor gate_grad = grads[0].new_empty(trace.gates.sizes());
  const at::Tensor from_hidden_grad = grads[0].new_empty(trace.from_hidden.sizes());
  // Going back in time sentences only join, so a row is still zero when its sentence's last step comes.
  const at::Tensor state_grad = trace.states.new_zeros({sizes[0], units});
  if (trace.attention) trace.attention->begin_backward(grads[1]);
  int64_t first = gate_grad.size(0);
  for (int64_t t = std::ssize(sizes) - 1; t >= 0; --t) {
    first -= sizes[t];
    const at::Tensor step_grad = from_hidden_grad.narrow(0, first, sizes[t]);
    run_rows(gate_grad, sizes[t], [&]<class T>(T) {
      return rows::GruCellBackward<T>{data<T>(grads[0], first),
                                      data<float>(trace.gates, first),
                                      data<float>(trace.from_hidden, first),
                                      trace.previous_states(t, first),
                                      data<float>(state_grad),
                                      data<T>(gate_grad, first),
                                      data<T>(step_grad),
                                      step_grad.size(1),
                                      units};
    });
    if (trace.attention) trace.attention->backward(first, gate_grad.narrow(0, first, sizes[t]), step_grad);
    if (t > 0) matmul(state_grad.narrow(0, 0, sizes[t]), step_grad, recurrent.compute, {.accumulate = true});
  }
  if (recurrent.trained())
    matmul(recurrent, recurrent.grad, from_hidden_grad.t(), trace.previous_hidden, {.accumulate = true});
  return trace.attention ? trace.attention->end_backward(gate_grad) : Tensors{gate_grad};
}

Forward run_gru(const at::Tensor& from_input, Parameter& recurrent, const std::vector<int64_t>& sizes,
                const GruSource* source) {
  const int64_t tokens = from_input.size(0);
  const int64_t units = recurrent.value.size(1);
  const Projection project(recurrent, /*many=*/true);
  const at::Tensor hidden = from_input.new_empty({tokens, units});
  const at::Tensor from_context = recurrent.value.new_zeros({sizes[0], 3 * units});
  Trace trace = {sizes, from_context.new_zeros({tokens, recurrent.value.size(0)}),
                 from_context.new_empty({tokens, 3 * units}),
                 from_context.new_zeros({sizes[0] + tokens, units}), hidden.new_zeros({tokens, units})};
  if (source != nullptr) trace.attention = std::make_shared<Attention>(*source, trace.from_hidden);
  for (int64_t t = 0, first = 0; t < std::ssize(sizes); first += sizes[t++]) {
    const at::Tensor from_hidden = trace.from_hidden.narrow(0, first, sizes[t]);
    if (t > 0) project(from_hidden, trace.previous_hidden.narrow(0, first, sizes[t]));
    if (trace.attention) trace.attention->forward(first, from_context.narrow(0, 0, sizes[t]));
    run_rows(hidden, sizes[t], [&]<class T>(T) {
      return rows::GruCell<T>{data<T>(from_input, first),
                              data<float>(from_context),
                              data<float>(from_hidden),
                              trace.previous_states(t, first),
                              data<float>(trace.gates, first),
                              data<float>(trace.states, sizes[0] + first),
                              data<T>(hidden, first),
                              data<T>(trace.previous_hidden, first + sizes[t]),
                              t + 1 < std::ssize(sizes) ? sizes[t + 1] : 0,
                              recurrent.value.size(0),
                              int(units)};
    });
  }
  return {trace.attention ? Tensors{hidden, trace.attention->contexts()} : Tensors{hidden},
          [trace, &recurrent](const Tensors& grads) { return through_time(trace, grads, recurrent); }};
}

}  // namespace

at::Tensor gru(const at::Tensor& from_input, Parameter& recurrent, const std::vector<int64_t>& step_sizes) {
  return differentiable({from_input}, {&recurrent},
                        [&] { return run_gru(from_input, recurrent, step_sizes, nullptr); })[0];
}

Tensors attentive_gru(const at::Tensor& from_input, Parameter& recurrent,
                      const std::vector<int64_t>& step_sizes, const GruSource& source) {
  return differentiable({from_input, source.keys, source.values},
                        {&recurrent, &source.v, &source.context_weight},
                        [&] { return run_gru(from_input, recurrent, step_sizes, &source); });
}

}  // namespace qestrel
