// Each kernel against a plain ATen expression of the same maths.

#include <ATen/ops/cat.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randperm.h>
#include <ATen/ops/tensor.h>

#include <numeric>

#include "tests/fixtures/devices.h"
#include "trainer/kernels/adam.h"
#include "trainer/kernels/add_norm.h"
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

class Kernel : public OnEachDevice {
 protected:
  Sentences sentences(const Lengths& lengths) const {
    Lengths offsets = {0};
    for (const int64_t length : lengths) offsets.push_back(offsets.back() + length);
    return {integers(offsets), std::ranges::max(lengths)};
  }

  Dropout dropout(int64_t tokens, uint32_t step_key, uint32_t site) const {
    return {make_step({.dropout_key = step_key}, 0.25, compute.device),
            at::randint(1 << 30, {tokens}, at::kInt).to(compute.device), site};
  }

  // What dropout multiplies by: its result for a branch of ones.
  at::Tensor mask(const Dropout& how, int64_t dim) const {
    Parameter unused = parameter({dim});
    const at::Tensor ones = random({how.token_keys.size(0), dim}).fill_(1);
    return add_norm({}, ones, unused, unused, how).sum.detach().cpu().to(at::kDouble);
  }
};

TEST_P(Kernel, LinearMatchesItsReference) {
  for (const auto activation : {Activation::kNone, Activation::kRelu}) {
    for (const int64_t tokens : {1, 32, 700}) {
      Parameter weight = parameter({200, 48});
      Parameter bias = parameter({200});
      expect_same_function(
          {random({tokens, 48})}, {&weight, &bias},
          [&](const Tensors& x) -> Tensors { return {linear(x[0], weight, bias, activation)}; },
          [&](const Tensors& x) -> Tensors {
            const at::Tensor y = at::linear(x[0], x[1], x[2]);
            return {activation == Activation::kRelu ? y.relu() : y};
          });
    }
  }
}

TEST_P(Kernel, AddNormMatchesItsReference) {
  for (const int64_t dim : {20, 128, 520}) {
    Parameter gain = parameter({dim});
    Parameter bias = parameter({dim});
    const Dropout how = dropout(300, 7, 1);
    expect_same_function(
        {random({300, dim}).to(at::kFloat).add(3), random({300, dim})}, {&gain, &bias},
        [&](const Tensors& x) -> Tensors {
          const Stream stream = add_norm(x[0], x[1], gain, bias, how);
          return {stream.sum, stream.normed};
        },
        [&](const Tensors& x) -> Tensors {
          const at::Tensor sum = x[0].add(x[1].mul(mask(how, dim)));
          return {sum, at::layer_norm(sum, {dim}, x[2], x[3])};
        });
  }
}

TEST_P(Kernel, NormAloneMatchesItsReference) {
  Parameter gain = parameter({64});
  Parameter bias = parameter({64});
  expect_same_function(
      {random({40, 64})}, {&gain, &bias},
      [&](const Tensors& x) -> Tensors { return {add_norm({}, x[0], gain, bias, {}).normed}; },
      [&](const Tensors& x) -> Tensors { return {at::layer_norm(x[0], {64}, x[1], x[2])}; });
}

TEST_P(Kernel, DropoutKeepsItsShareAndIsNewForEachStepSiteAndToken) {
  Dropout how = dropout(1000, 7, 1);
  const at::Tensor first = mask(how, 128);
  EXPECT_NEAR(first.eq(0).to(at::kDouble).mean().item<double>(), 0.25, 0.005);
  EXPECT_NEAR(first.mean().item<double>(), 1, 0.01);
  EXPECT_TRUE(first.equal(mask(how, 128)));
  const auto both_dropped = [&](const at::Tensor& other) {
    return first.add(other).eq(0).to(at::kDouble).mean().item<double>();
  };
  EXPECT_NEAR(both_dropped(first.roll(1, 0)), 0.0625, 0.004);
  EXPECT_NEAR(both_dropped(first.roll(1, 1)), 0.0625, 0.004);
  EXPECT_NEAR(both_dropped(mask({how.step, how.token_keys, 2}, 128)), 0.0625, 0.004);
  EXPECT_NEAR(both_dropped(mask({dropout(1, 8, 1).step, how.token_keys, 1}, 128)), 0.0625, 0.004);
}

TEST_P(Kernel, SelfAttentionMatchesItsReference) {
  for (const Lengths& lengths : {Lengths{1, 16, 17, 5, 64, 33}, Lengths{100, 2, 47, 128}, Lengths{3, 300}}) {
    for (const int64_t head_dim : {8, 24, 32, 64}) {
      for (const bool causal : {false, true}) {
        SCOPED_TRACE(testing::Message() << lengths[1] << " " << head_dim << " " << causal);
        const int64_t dim = 3 * head_dim;
        expect_same_function(
            {random({total(lengths), 3 * dim})}, {},
            [&](const Tensors& x) -> Tensors {
              return {self_attention(x[0], {sentences(lengths), sentences(lengths), 3, causal})};
            },
            [&](const Tensors& x) -> Tensors {
              return {
                  plain_attention(x[0].slice(1, 0, dim), x[0].slice(1, dim), lengths, lengths, 3, causal)};
            });
      }
    }
  }
}

TEST_P(Kernel, CrossAttentionMatchesItsReference) {
  const Lengths of_queries = {1, 40, 9, 16, 70};
  for (const Lengths& of_keys : {Lengths{30, 1, 9, 65, 3}, Lengths{2, 290, 1, 1, 18}}) {
    expect_same_function(
        {random({total(of_queries), 128}), random({total(of_keys), 256})}, {},
        [&](const Tensors& x) -> Tensors {
          return {cross_attention(x[0], x[1], {sentences(of_queries), sentences(of_keys), 2})};
        },
        [&](const Tensors& x) -> Tensors {
          return {plain_attention(x[0], x[1], of_queries, of_keys, 2, false)};
        });
  }
}

TEST_P(Kernel, CrossEntropyMatchesItsReferenceAndIgnoresTheFiller) {
  const at::Tensor states = random({1300, 32});
  Parameter output = parameter({2112, 32}, 0.25);
  const at::Tensor gold = at::randint(2112, {1300}, at::kLong);
  gold.slice(0, 1290).fill_(-1);
  const at::Tensor scale = output.value.new_full({1}, 0.5);
  const Loss loss = cross_entropy(states, output, gold.to(compute.device, at::kInt), scale);

  const at::Tensor x = exact(states);
  const at::Tensor w = exact(output.value);
  const at::Tensor expected = at::cross_entropy_loss(at::linear(x, w), gold, {}, at::Reduction::Sum, -1);
  expected.mul(0.5).backward();
  expect_close(loss.sum, expected, "loss");
  expect_close(loss.gradient, x.grad(), "states");
  expect_close(output.grad.sub(1), w.grad(), "output matrix");
  expect_close(cross_entropy(states, output, gold.to(compute.device, at::kInt), {}).sum, expected,
               "loss alone");
}

TEST_P(Kernel, LstmMatchesLibTorchs) {
  const Lengths step_sizes = {5, 5, 4, 2, 2, 2, 1, 1};
  constexpr int64_t kUnits = 40;
  Parameter recurrent = parameter({4 * kUnits, kUnits}, 0.2);
  expect_same_function(
      {random({total(step_sizes), 4 * kUnits})}, {&recurrent},
      [&](const Tensors& x) -> Tensors { return {lstm(x[0], recurrent, step_sizes)}; },
      [&](const Tensors& x) -> Tensors {
        const at::Tensor start = x[0].new_zeros({1, 5, kUnits});
        const Tensors weights = {at::eye(4 * kUnits, at::kDouble), x[1]};
        return {std::get<0>(at::lstm(x[0], at::tensor(step_sizes, at::kLong), {start, start}, weights, false,
                                     1, 0, true, false))};
      });
}

TEST_P(Kernel, GatheringMatchesItsReference) {
  Parameter table = parameter({10, 16});
  const at::Tensor ids = at::randint(10, {50}, at::kInt);
  const at::Tensor order = at::randperm(50);
  const Permutation permutation = {order.to(compute.device), order.argsort().to(compute.device)};
  expect_same_function(
      {}, {&table},
      [&](const Tensors&) -> Tensors {
        return {permute_rows(lookup(table, ids.to(compute.device)), permutation), whole(table)};
      },
      [&](const Tensors& x) -> Tensors { return {x[0].index_select(0, ids).index_select(0, order), x[0]}; });
}

class Optimiser : public OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    if (IsSkipped()) return;
    for (const double factor : {1.0, 0.0, 0.5}) {
      parameters.declare(std::to_string(factor), {1024}, {.deviation = 0.01});
      parameters.end_group(factor);
    }
    parameters.allocate(compute);
    parameters.randomise(1);
  }

  at::Tensor update(Adam& adam, const at::Tensor& gradient, int64_t step) const {
    rows::StepScalars scalars = {.rate = 0.01F};
    Adam::prepare(scalars, step);
    parameters.grads().copy_(gradient);
    return adam.update(make_step(scalars, 0, compute.device));
  }

  Parameters parameters;
};

TEST_P(Optimiser, MatchesAdamWithClippingAndGroupRates) {
  Adam adam(parameters);
  const at::Tensor factors = at::tensor({1.0, 0.0, 0.5}, at::kDouble).repeat_interleave(1024);
  at::Tensor weights = exact(parameters.values());
  at::Tensor mean = factors.mul(0);
  at::Tensor variance = mean;
  for (int step = 1; step <= 4; ++step) {
    at::Tensor gradient = exact(random({3072}).mul(step % 2 == 0 ? 1 : 0.001)).detach().mul(factors.ne(0));
    expect_close(update(adam, gradient, step), gradient.norm(), "norm");
    gradient = gradient.div(gradient.norm().clamp_min(1));
    mean = mean.lerp(gradient, 0.1);
    variance = variance.lerp(gradient.square(), 0.02);
    const at::Tensor change =
        mean.div(1 - std::pow(0.9, step)).div(variance.div(1 - std::pow(0.98, step)).sqrt().add(1e-8));
    weights = weights.sub(change.mul(factors), 0.01);
    expect_close(parameters.values(), weights, "weights", bf16() ? 1e-3 : 1);
    EXPECT_TRUE(parameters.compute().equal(parameters.values().to(compute.type)));
    EXPECT_FALSE(parameters.grads().any().item<bool>());
  }
}

TEST_P(Optimiser, AGradientThatIsNotFiniteChangesNothing) {
  Adam adam(parameters);
  const at::Tensor before = parameters.values().clone();
  for (const float bad : {NAN, INFINITY}) {
    const at::Tensor gradient = random({3072});
    gradient.slice(0, 1024, 2048).zero_();
    gradient[5].fill_(bad);
    EXPECT_FALSE(std::isfinite(update(adam, gradient, 1).item<float>()));
    EXPECT_TRUE(parameters.values().equal(before));
    EXPECT_FALSE(parameters.grads().any().item<bool>());
    for (const auto& buffer : adam.state()) EXPECT_FALSE(buffer.second.any().item<bool>());
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Kernel, OnEachDevice::all(), OnEachDevice::name);
INSTANTIATE_TEST_SUITE_P(Each, Optimiser, OnEachDevice::all(), OnEachDevice::name);

}  // namespace
}  // namespace qestrel
