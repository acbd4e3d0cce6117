#include "trainer/kernels/lstm.h"

#include <c10/core/GradMode.h>

#include "trainer/kernels/differentiable.h"
#include "trainer/kernels/dispatch.h"

namespace qestrel {
namespace {

// What the forward pass leaves for the backward pass.
struct Trace {
  at::Tensor gates;            // [tokens, 4 * units]
  at::Tensor cells;            // [sentences + tokens, units]: a step of zeros, and then each step's
  at::Tensor previous_hidden;  // [tokens, units]
};

at::Tensor through_time(const Trace& trace, const at::Tensor& hidden_grad, Parameter& recurrent,
                        const std::vector<int64_t>& sizes) {
  const int units = int(hidden_grad.size(1));
  at::Tensor gate_grad = hidden_grad.new_empty(trace.gates.sizes());
  // Going back in time sentences only join, so a row is still zero when its sentence's last step comes.
  const at::Tensor from_next_step = trace.cells.new_zeros({sizes[0], units});
  const at::Tensor cell_grad = trace.cells.new_zeros({sizes[0], units});
  int64_t first = hidden_grad.size(0);
  for (int64_t t = std::ssize(sizes) - 1; t >= 0; --t) {
    first -= sizes[t];
    const int64_t cells = sizes[0] + first;
    run_rows(hidden_grad, sizes[t], [&]<class T>(T) {
      return rows::LstmCellBackward<T>{data<T>(hidden_grad, first),
                                       data<float>(from_next_step),
                                       data<float>(trace.gates, first),
                                       data<float>(trace.cells, cells),
                                       data<float>(trace.cells, cells - sizes[t > 0 ? t - 1 : 0]),
                                       data<float>(cell_grad),
                                       data<T>(gate_grad, first),
                                       units};
    });
    if (t > 0)
      matmul(from_next_step.narrow(0, 0, sizes[t]), gate_grad.narrow(0, first, sizes[t]), recurrent.compute);
  }
  if (recurrent.trained())
    matmul(recurrent, recurrent.grad, gate_grad.t(), trace.previous_hidden, {.accumulate = true});
  return gate_grad;
}

}  // namespace

at::Tensor lstm(const at::Tensor& from_input, Parameter& recurrent, const std::vector<int64_t>& step_sizes) {
  const bool with_trace = c10::GradMode::is_enabled();
  return differentiable({from_input}, {&recurrent}, [&]() -> Forward {
    const std::vector<int64_t>& sizes = step_sizes;
    const int64_t tokens = from_input.size(0);
    const int64_t units = recurrent.value.size(1);
    const Projection project(recurrent, /*many=*/true);
    const at::Tensor hidden = from_input.new_empty({tokens, units});
    const at::Tensor from_hidden = recurrent.value.new_zeros({sizes[0], 4 * units});
    // Without a backward pass to come, each step overwrites the gates and cells of the last, in the cache.
    const int64_t kept = with_trace ? tokens : 0;
    const Trace trace = {from_hidden.new_empty({std::max(kept, sizes[0]), 4 * units}),
                         from_hidden.new_zeros({sizes[0] + kept, units}), hidden.new_zeros({tokens, units})};
    for (int64_t t = 0, first = 0; t < std::ssize(sizes); first += sizes[t++]) {
      if (t > 0)
        project(from_hidden.narrow(0, 0, sizes[t]), trace.previous_hidden.narrow(0, first, sizes[t]));
      const int64_t cells = with_trace ? sizes[0] + first : 0;
      run_rows(hidden, sizes[t], [&]<class T>(T) {
        return rows::LstmCell<T>{data<T>(from_input, first),
                                 data<float>(from_hidden),
                                 data<float>(trace.cells, with_trace ? cells - sizes[t > 0 ? t - 1 : 0] : 0),
                                 data<float>(trace.gates, with_trace ? first : 0),
                                 data<float>(trace.cells, cells),
                                 data<T>(hidden, first),
                                 data<T>(trace.previous_hidden, first + sizes[t]),
                                 t + 1 < std::ssize(sizes) ? sizes[t + 1] : 0,
                                 int(units)};
      });
    }
    return {{hidden}, [trace, sizes, &recurrent](const Tensors& grads) -> Tensors {
              return {through_time(trace, grads[0], recurrent, sizes)};
            }};
  })[0];
}

}  // namespace qestrel
