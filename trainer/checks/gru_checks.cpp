#include "trainer/checks/gru_checks.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/gru.h>
#include <ATen/ops/gru_cell.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include "trainer/kernels/gru.h"

namespace qestrel {
namespace {

constexpr int64_t kUnits = 40;
constexpr int64_t kTokens = 22;

std::vector<int64_t> step_sizes() { return {5, 5, 4, 2, 2, 2, 1, 1}; }

// `x` has the inputs, keys and values, and then the recurrent matrix, v and the context's matrix.
Tensors plain_attentive_gru(const Tensors& x, const std::vector<int32_t>& offsets,
                            const std::vector<int32_t>& sentences) {
  const Tensors recurrent = x[3].split_with_sizes({3 * kUnits, kUnits});
  const at::Tensor identity = at::eye(3 * kUnits, at::kDouble);
  at::Tensor state = x[0].new_zeros({std::ssize(sentences), kUnits});
  Tensors states;
  Tensors contexts;
  for (const at::Tensor& input : x[0].split_with_sizes(step_sizes())) {
    state = state.narrow(0, 0, input.size(0));
    Tensors of_rows;
    for (int64_t row = 0; row < input.size(0); ++row) {
      const auto own = [&](const at::Tensor& all) {
        return all.slice(0, offsets[sentences[row]], offsets[sentences[row] + 1]);
      };
      const at::Tensor scores = own(x[1]).add(recurrent[1].matmul(state[row])).tanh().matmul(x[4]);
      of_rows.push_back(scores.softmax(0).matmul(own(x[2])));
    }
    contexts.push_back(at::stack(of_rows));
    state = at::gru_cell(input.add(contexts.back().matmul(x[5].t())), state, identity, recurrent[0]);
    states.push_back(state);
  }
  return {at::cat(states), at::cat(contexts)};
}

}  // namespace

void check_gru(Trial& trial) {
  Parameter recurrent = trial.parameter({3 * kUnits, kUnits}, 0.2);
  trial.compare(
      {trial.random({kTokens, 3 * kUnits})}, {&recurrent},
      [&](const Tensors& x) -> Tensors { return {gru(x[0], recurrent, step_sizes())}; },
      [&](const Tensors& x) -> Tensors {
        const Tensors weights = {at::eye(3 * kUnits, at::kDouble), x[1]};
        return {std::get<0>(at::gru(x[0], at::tensor(step_sizes(), at::kLong), x[0].new_zeros({1, 5, kUnits}),
                                    weights, false, 1, 0, true, false))};
      });
}

void check_attentive_gru(Trial& trial) {
  const std::vector<int32_t> offsets = {0, 7, 8, 48, 51, 60};
  const std::vector<int32_t> sentences = {3, 0, 4, 2, 1};
  const auto on_device = [&](const std::vector<int32_t>& values) {
    return at::tensor(values, at::kInt).to(trial.compute().device);
  };
  Parameter recurrent = trial.parameter({4 * kUnits, kUnits}, 0.2);
  Parameter v = trial.parameter({kUnits}, 0.3);
  Parameter context_weight = trial.parameter({3 * kUnits, 2 * kUnits}, 0.1);
  trial.compare(
      {trial.random({kTokens, 3 * kUnits}), trial.random({60, kUnits}), trial.random({60, 2 * kUnits})},
      {&recurrent, &v, &context_weight},
      [&](const Tensors& x) {
        return attentive_gru(x[0], recurrent, step_sizes(),
                             {x[1], x[2], on_device(offsets), on_device(sentences), v, context_weight});
      },
      [&](const Tensors& x) { return plain_attentive_gru(x, offsets, sentences); });
}

}  // namespace qestrel
