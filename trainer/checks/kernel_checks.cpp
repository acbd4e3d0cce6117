#include "trainer/checks/kernel_checks.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randperm.h>
#include <ATen/ops/tensor.h>

#include <array>
#include <numeric>

#include "trainer/checks/gru_checks.h"
#include "trainer/checks/replay_check.h"
#include "trainer/kernels/attention.h"
#include "trainer/kernels/cross_entropy.h"
#include "trainer/kernels/gather.h"
#include "trainer/kernels/linear.h"
#include "trainer/kernels/lstm.h"
#include "trainer/loop/optimiser.h"

namespace qestrel {
namespace {

using Lengths = std::vector<int64_t>;

int64_t total(const Lengths& lengths) { return std::accumulate(lengths.begin(), lengths.end(), int64_t(0)); }

Sentences sentences(const Trial& trial, const Lengths& lengths) {
  Lengths offsets = {0};
  for (const int64_t length : lengths) offsets.push_back(offsets.back() + length);
  return {at::tensor(offsets, at::kLong).to(trial.compute().device, at::kInt), std::ranges::max(lengths)};
}

void check_linear(Trial& trial) {
  for (const auto activation : {Activation::kNone, Activation::kRelu}) {
    for (const int64_t tokens : {1, 32, 700}) {
      Parameter weight = trial.parameter({200, 48});
      Parameter bias = trial.parameter({200});
      at::Tensor actual;
      trial.compare(
          {trial.random({tokens, 48})}, {&weight, &bias},
          [&](const Tensors& x) -> Tensors { return {actual = linear(x[0], weight, bias, activation)}; },
          [&](const Tensors& x) -> Tensors {
            const at::Tensor y = at::linear(x[0], x[1], x[2]);
            if (activation == Activation::kNone) return {y};
            // Rounding may move a sum across zero. The value is the exact one, and the slope goes by that
            // side.
            const at::Tensor passed = y.mul(actual.gt(0).cpu());
            return {passed.add(y.relu().sub(passed).detach())};
          });
    }
  }
}

void check_gelu(Trial& trial) {
  Parameter weight = trial.parameter({200, 48}, 0.4);
  Parameter bias = trial.parameter({200});
  trial.compare(
      {trial.random({40, 48})}, {&weight, &bias},
      [&](const Tensors& x) -> Tensors { return {linear(x[0], weight, bias, Activation::kGelu)}; },
      [&](const Tensors& x) -> Tensors { return {at::gelu(at::linear(x[0], x[1], x[2]))}; });
}

void check_dropout(Trial& trial) {
  const Dropout how = trial_dropout(trial, 50, 7, 1);
  trial.compare(
      {trial.random({50, 36})}, {}, [&](const Tensors& x) -> Tensors { return {drop_out(x[0], how)}; },
      [&](const Tensors& x) -> Tensors { return {x[0].mul(dropout_mask(trial, how, 36))}; });
}

void check_add_norm(Trial& trial) {
  for (const int64_t dim : {20, 128, 520}) {
    Parameter gain = trial.parameter({dim});
    Parameter bias = trial.parameter({dim});
    const Dropout how = trial_dropout(trial, 300, 7, 1);
    trial.compare(
        {trial.random({300, dim}).to(at::kFloat).add(3), trial.random({300, dim})}, {&gain, &bias},
        [&](const Tensors& x) -> Tensors {
          const Stream stream = add_norm(x[0], x[1], gain, bias, how);
          return {stream.sum, stream.normed};
        },
        [&](const Tensors& x) -> Tensors {
          const at::Tensor sum = x[0].add(x[1].mul(dropout_mask(trial, how, dim)));
          return {sum, at::layer_norm(sum, {dim}, x[2], x[3])};
        });
  }
}

void check_norm(Trial& trial) {
  Parameter gain = trial.parameter({64});
  Parameter bias = trial.parameter({64});
  trial.compare(
      {trial.random({40, 64})}, {&gain, &bias},
      [&](const Tensors& x) -> Tensors { return {add_norm({}, x[0], gain, bias, {}, 0.1F).normed}; },
      [&](const Tensors& x) -> Tensors { return {at::layer_norm(x[0], {64}, x[1], x[2], 0.1)}; });
}

at::Tensor plain_attention(const at::Tensor& q, const at::Tensor& kv, const Lengths& of_queries,
                           const Lengths& of_keys, int64_t heads, bool causal) {
  const auto by_head = [&](const at::Tensor& x) { return x.unflatten(1, {heads, -1}).transpose(0, 1); };
  const Tensors queries = q.split_with_sizes(of_queries);
  const Tensors others = kv.split_with_sizes(of_keys);
  Tensors results;
  for (size_t i = 0; i < queries.size(); ++i) {
    const Tensors halves = others[i].chunk(2, 1);
    at::Tensor scores =
        by_head(queries[i]).matmul(by_head(halves[0]).mT()).div(std::sqrt(double(q.size(1)) / double(heads)));
    if (causal) scores = scores.add(scores.new_full(scores.sizes(), -INFINITY).triu(1));
    results.push_back(scores.softmax(2).matmul(by_head(halves[1])).transpose(0, 1).flatten(1));
  }
  return at::cat(results);
}

void check_self_attention(Trial& trial) {
  Lengths many(70);
  for (int64_t i = 0; int64_t& length : many) length = 1 + 7 * i++ % 20;
  for (const Lengths& lengths : {Lengths{1, 16, 17, 5, 64, 33}, Lengths{3, 300, 128}, many}) {
    for (const int64_t head_dim : {8, 20, 32, 64}) {
      for (const bool causal : {false, true}) {
        const int64_t dim = 3 * head_dim;
        const AttentionLayout layout = {sentences(trial, lengths), sentences(trial, lengths), 3, causal};
        trial.compare(
            {trial.random({total(lengths), 3 * dim})}, {},
            [&](const Tensors& x) -> Tensors { return {self_attention(x[0], layout)}; },
            [&](const Tensors& x) -> Tensors {
              return {
                  plain_attention(x[0].slice(1, 0, dim), x[0].slice(1, dim), lengths, lengths, 3, causal)};
            });
      }
    }
  }
}

void check_cross_attention(Trial& trial) {
  const Lengths of_queries = {1, 40, 9, 16, 70};
  for (const Lengths& of_keys : {Lengths{30, 1, 9, 65, 3}, Lengths{2, 290, 1, 1, 18}}) {
    for (const int64_t heads : {2, 4, 8}) {
      const AttentionLayout layout = {sentences(trial, of_queries), sentences(trial, of_keys), heads};
      trial.compare(
          {trial.random({total(of_queries), 128}), trial.random({total(of_keys), 256})}, {},
          [&](const Tensors& x) -> Tensors { return {cross_attention(x[0], x[1], layout)}; },
          [&](const Tensors& x) -> Tensors {
            return {plain_attention(x[0], x[1], of_queries, of_keys, heads, false)};
          });
    }
  }
}

void check_decoding(Trial& trial) {
  constexpr int64_t kHypotheses = 7;
  for (const int64_t steps : {1, 16, 37}) {
    for (const int64_t head_dim : {6, 20, 32, 64}) {
      const at::Tensor qkv = trial.random({kHypotheses, 6 * head_dim});
      const at::Tensor cache = trial.random({50, 4 * head_dim});
      const at::Tensor seen = at::randint(50, {kHypotheses, steps}, at::kInt);
      trial.compare(
          cached_attention(qkv, cache, seen.to(qkv.device()), 2),
          plain_attention(exact(qkv).slice(1, 0, 2 * head_dim), exact(cache).index_select(0, seen.flatten()),
                          Lengths(kHypotheses, 1), Lengths(kHypotheses, steps), 2, false));
    }
  }
  for (const int64_t classes : {8, 200, 4100}) {
    const at::Tensor logits = trial.random({9, classes});
    const auto [values, places] = backend_for(logits.device()).largest(logits, 5);
    trial.compare(values, std::get<0>(exact(logits).topk(5, 1)));
    trial.compare(logits.gather(1, places), values);
    trial.compare(log_sums(logits), exact(logits).logsumexp(1));
  }
}

void check_cross_entropy(Trial& trial) {
  const at::Tensor states = trial.random({1300, 32});
  Parameter output = trial.parameter({2112, 32}, 0.25);
  const at::Tensor gold = at::randint(2112, {1300}, at::kLong);
  gold.slice(0, 1290).fill_(-1);  // The filler
  const at::Tensor on_device = gold.to(states.device(), at::kInt);
  const Loss loss = cross_entropy(states, output, on_device, output.value.new_full({1}, 0.5));

  const at::Tensor x = exact(states);
  const at::Tensor w = exact(output.value);
  const at::Tensor expected = at::cross_entropy_loss(at::linear(x, w), gold, {}, at::Reduction::Sum, -1);
  expected.mul(0.5).backward();
  trial.compare(loss.sum, expected);
  trial.compare(loss.gradient, x.grad());
  trial.compare(output.grad.sub(1), w.grad());
  trial.compare(cross_entropy(states, output, on_device, {}).sum, expected);
}

void check_lstm(Trial& trial) {
  const Lengths step_sizes = {5, 5, 4, 2, 2, 2, 1, 1};
  constexpr int64_t kUnits = 40;
  Parameter recurrent = trial.parameter({4 * kUnits, kUnits}, 0.2);
  trial.compare(
      {trial.random({total(step_sizes), 4 * kUnits})}, {&recurrent},
      [&](const Tensors& x) -> Tensors { return {lstm(x[0], recurrent, step_sizes)}; },
      [&](const Tensors& x) -> Tensors {
        const at::Tensor start = x[0].new_zeros({1, 5, kUnits});
        const Tensors weights = {at::eye(4 * kUnits, at::kDouble), x[1]};
        return {std::get<0>(at::lstm(x[0], at::tensor(step_sizes, at::kLong), {start, start}, weights, false,
                                     1, 0, true, false))};
      });
}

void check_gathering(Trial& trial) {
  const at::Device device = trial.compute().device;
  Parameter table = trial.parameter({10, 16});
  const at::Tensor ids = at::randint(10, {500}, at::kInt);
  const at::Tensor order = at::randperm(500);
  const Permutation permutation = {order.to(device), order.argsort().to(device)};
  trial.compare(
      {}, {&table},
      [&](const Tensors&) -> Tensors {
        return {permute_rows(lookup(table, ids.to(device)), permutation), whole(table)};
      },
      [&](const Tensors& x) -> Tensors { return {x[0].index_select(0, ids).index_select(0, order), x[0]}; });
}

// With clipping in every other step, a frozen group, and one at half the rate.
void check_adam(Trial& trial) {
  const std::vector group_rates = {1.0, 0.0, 0.5};
  Parameters parameters;
  for (const double factor : group_rates) {
    parameters.declare(std::to_string(factor), {1024}, {.deviation = 0.01});
    parameters.end_group(factor);
  }
  parameters.allocate(trial.compute());
  parameters.randomise(1);
  Optimiser adam(parameters, "adam");
  const at::Tensor factors = at::tensor(group_rates, at::kDouble).repeat_interleave(1024);
  at::Tensor weights = exact(parameters.values());
  at::Tensor mean = factors.mul(0);
  at::Tensor variance = mean;
  for (int step = 1; step <= 4; ++step) {
    at::Tensor gradient =
        exact(trial.random({3072}).mul(step % 2 == 0 ? 1 : 0.001)).detach().mul(factors.ne(0));
    rows::StepScalars scalars = {.rate = 0.01F};
    Optimiser::prepare(scalars, step);
    parameters.grads().add_(gradient.to(trial.compute().device));  // The update before has left zeros
    trial.compare(adam.update(make_step(scalars, 0, trial.compute().device)), gradient.norm());
    gradient = gradient.div(gradient.norm().clamp_min(1));
    mean = mean.lerp(gradient, 0.1);
    variance = variance.lerp(gradient.square(), 0.02);
    const at::Tensor deviation = variance.div(1 - std::pow(0.98, step)).sqrt();
    weights = weights.sub(mean.div(1 - std::pow(0.9, step)).div(deviation.add(1e-8)).mul(factors), 0.01);
    trial.compare(parameters.values(), weights);
    trial.compare(parameters.compute(), weights);
  }
}

void check_adadelta(Trial& trial) {
  Parameters parameters;
  parameters.declare("weight", {1024}, {.deviation = 0.01});
  parameters.end_group(1);
  parameters.allocate(trial.compute());
  parameters.randomise(1);
  Optimiser adadelta(parameters, "adadelta");
  at::Tensor weights = exact(parameters.values());
  at::Tensor changes = weights.mul(0);
  at::Tensor variance = changes;
  for (int step = 1; step <= 4; ++step) {
    at::Tensor gradient = exact(trial.random({1024}).mul(step % 2 == 0 ? 1 : 0.01)).detach();
    parameters.grads().add_(gradient.to(trial.compute().device));
    adadelta.update(make_step({.rate = 0.5F}, 0, trial.compute().device));
    gradient = gradient.div(gradient.norm().clamp_min(1));
    variance = variance.lerp(gradient.square(), 0.05);
    const at::Tensor change = changes.add(1e-6).div(variance.add(1e-6)).sqrt().mul(gradient);
    changes = changes.lerp(change.square(), 0.05);
    weights = weights.sub(change, 0.5);
    trial.compare(parameters.values(), weights);
  }
}

constexpr auto kChecks = std::to_array<KernelCheck>({{"linear", check_linear},
                                                     {"GELU", check_gelu},
                                                     {"dropout", check_dropout},
                                                     {"norm", check_norm},
                                                     {"dropout, add and norm", check_add_norm},
                                                     {"self-attention", check_self_attention},
                                                     {"cross-attention", check_cross_attention},
                                                     {"cross-entropy", check_cross_entropy},
                                                     {"LSTM", check_lstm},
                                                     {"GRU", check_gru},
                                                     {"GRU with attention", check_attentive_gru},
                                                     {"gathering", check_gathering},
                                                     {"Adam", check_adam},
                                                     {"Adadelta", check_adadelta},
                                                     {"decoding", check_decoding},
                                                     {"replayed passes", check_replay}});

}  // namespace

std::span<const KernelCheck> kernel_checks() { return kChecks; }

void require_right(std::span<const KernelCheck> checks, const Compute& compute) {
  for (const KernelCheck& check : checks) {
    Trial trial(compute);
    check.run(trial);
    if (trial.worst_error() <= trial.tolerance()) continue;
    throw std::runtime_error(fmt::format(
        "the kernel for {} is wrong by {:.1e} in {} on {}; qestrel doctor checks them all", check.name,
        trial.worst_error(), compute.precision(), backend_for(compute.device).location()));
  }
}

Dropout trial_dropout(const Trial& trial, int64_t tokens, uint32_t step_key, uint32_t site) {
  const at::Device device = trial.compute().device;
  return {make_step({.dropout_key = step_key}, 0.25, device),
          at::randint(1 << 30, {tokens}, at::kInt).to(device), site};
}

at::Tensor dropout_mask(const Trial& trial, const Dropout& dropout, int64_t dim) {
  Parameter unused = trial.parameter({dim});
  const at::Tensor ones = trial.random({dropout.token_keys.size(0), dim}).fill_(1);
  return exact(add_norm({}, ones, unused, unused, dropout).sum).detach();
}

}  // namespace qestrel
