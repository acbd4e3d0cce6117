#include <gmock/gmock.h>

#include "tests/fixtures/devices.h"
#include "trainer/checks/kernel_checks.h"
#include "trainer/loop/optimiser.h"

namespace qestrel {
namespace {

class Kernel : public OnEachDevice {};

TEST_P(Kernel, EachMatchesItsReferenceForwardAndBackward) {
  for (const KernelCheck& check : kernel_checks()) {
    Trial trial(compute);
    check.run(trial);
    EXPECT_GT(trial.comparisons(), 0) << check.name;
    // Only a replay is compared in its own precision, and so may agree to the bit.
    EXPECT_TRUE(trial.worst_error() > 0 || std::string_view(check.name) == "replayed passes") << check.name;
    EXPECT_LT(trial.worst_error(), trial.tolerance()) << check.name;
  }
}

TEST_P(Kernel, ATrialNoticesAWrongGradientAndANaN) {
  Trial trial(compute);
  trial.compare(
      {trial.random({8})}, {}, [](const Tensors& x) -> Tensors { return {x[0].add(x[0].detach())}; },
      [](const Tensors& x) -> Tensors { return {x[0].mul(2)}; });
  EXPECT_NEAR(trial.worst_error(), 0.5, 1e-6);
  trial.compare(trial.random({8}).fill_(NAN), trial.random({8}));
  EXPECT_EQ(trial.worst_error(), INFINITY);
}

TEST_P(Kernel, OneThatIsWrongStopsARun) {
  const std::array<KernelCheck, 2> checks = {kernel_checks().front(), {"doubling", [](Trial& trial) {
                                                                         const at::Tensor x =
                                                                             trial.random({8});
                                                                         trial.compare(x.mul(2.1), x.mul(2));
                                                                       }}};
  require_right(std::span(checks).first(1), compute);
  EXPECT_THAT([&] { require_right(checks, compute); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("doubling is wrong")));
}

TEST_P(Kernel, DropoutKeepsItsShareAndIsNewForEachStepSiteAndToken) {
  const Trial trial(compute);
  const auto mask = [&](const Dropout& dropout) { return dropout_mask(trial, dropout, 128); };
  const Dropout how = trial_dropout(trial, 1000, 7, 1);
  const at::Tensor first = mask(how);
  EXPECT_NEAR(first.eq(0).to(at::kDouble).mean().item<double>(), 0.25, 0.005);
  EXPECT_NEAR(first.mean().item<double>(), 1, 0.01);
  EXPECT_TRUE(first.equal(mask(how)));
  const Step next_step = trial_dropout(trial, 1, 8, 1).step;
  for (const at::Tensor& other : {first.roll(1, 0), first.roll(1, 1), mask({how.step, how.token_keys, 2}),
                                  mask({next_step, how.token_keys, 1})}) {
    EXPECT_NEAR(first.add(other).eq(0).to(at::kDouble).mean().item<double>(), 0.25 * 0.25, 0.004);
  }
}

TEST_P(Kernel, AGradientThatIsNotFiniteChangesNothing) {
  Parameters parameters;
  parameters.declare("weight", {2048}, {.deviation = 1});
  parameters.end_group(1);
  parameters.allocate(compute);
  parameters.randomise(1);
  Optimiser adam(parameters, "adam");
  const at::Tensor before = parameters.values().clone();
  for (const float bad : {NAN, INFINITY}) {
    parameters.grads().fill_(1)[5].fill_(bad);
    EXPECT_FALSE(std::isfinite(adam.update(make_step({.rate = 1}, 0, compute.device)).item<float>()));
    EXPECT_TRUE(parameters.values().equal(before));
    EXPECT_FALSE(parameters.grads().any().item<bool>());
    for (const auto& buffer : adam.state()) EXPECT_FALSE(buffer.second.any().item<bool>());
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Kernel, OnEachDevice::all(), OnEachDevice::name);

}  // namespace
}  // namespace qestrel
