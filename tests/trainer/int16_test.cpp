#include <ATen/ops/randn.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/fixtures/devices.h"
#include "trainer/kernels/cpu/products.h"

namespace qestrel {
namespace {

at::Tensor product(const at::Tensor& a, const at::Tensor& b) {
  at::Tensor out = a.new_empty({a.size(0), b.size(1)});
  cpu::matmul_in_int16(out, a, b, {});
  return out;
}

// Some of the columns of a wider matrix, or the transpose of such.
at::Tensor random_view(int64_t rows, int64_t columns, bool transposed) {
  if (transposed) return at::randn({columns, rows + 3}).narrow(1, 1, rows).t();
  return at::randn({rows, columns + 3}).narrow(1, 1, columns);
}

RC_GTEST_PROP(Int16, AProductOfAnyShapeIsNearTheExactOneAndTouchesNothingElse,
              (bool turn_a, bool turn_b, bool add)) {
  const auto size = [](int64_t most) { return *rc::gen::inRange<int64_t>(1, most); };
  const int64_t m = size(70);
  const int64_t n = size(70);
  const int64_t k = size(800);
  at::manual_seed(m * n * k);
  const at::Tensor a = random_view(m, k, turn_a);
  const at::Tensor b = random_view(k, n, turn_b);
  const at::Tensor bias = at::randn({n});
  const at::Tensor wider = at::randn({m + 1, n + 2});
  const at::Tensor expected = wider.to(at::kDouble);
  const auto inside = [&](const at::Tensor& x) { return x.narrow(0, 0, m).narrow(1, 1, n); };
  inside(expected).mul_(add).add_(exact(a).matmul(exact(b)).add(bias).detach());
  cpu::matmul_in_int16(inside(wider), a, b, {.bias = bias, .accumulate = add});
  const at::Tensor error = wider.sub(expected).abs();
  RC_ASSERT(inside(error).max().item<double>() < 4e-3 * std::sqrt(k));
  inside(error).zero_();
  RC_ASSERT(!error.any().item<bool>());
}

TEST(Int16, TheLargestSumsDoNotOverflowAndEachRowHasItsOwnScale) {
  const at::Tensor a = at::randn({3, 5000}).fill_(1);
  a[1].mul_(-1e-12);
  a[2].zero_();
  const at::Tensor out = product(a, at::randn({5000, 1}).fill_(3e6));
  EXPECT_NEAR(out[0].item<double>(), 15e9, 15e3);
  EXPECT_NEAR(out[1].item<double>(), -15e-3, 15e-9);
  EXPECT_EQ(out[2].item<double>(), 0);
}

TEST(Int16, ASumOfNothingIsZero) {
  EXPECT_FALSE(product(at::randn({3, 0}), at::randn({0, 5})).any().item<bool>());
}

TEST(Int16, WhatIsNotFiniteReachesItsRowOrColumnAlone) {
  for (const float bad : {NAN, -INFINITY}) {
    const at::Tensor a = at::randn({20, 300});
    const at::Tensor b = at::randn({300, 30});
    a[17][299].fill_(bad);
    b[0][4].fill_(bad);
    EXPECT_TRUE(product(a, b).isfinite().equal(a.matmul(b).isfinite()));
  }
}

TEST(Int16, AFixedMatrixGivesEachRowTheSameBitsInAnyBatch) {
  const at::Tensor weight = at::randn({200, 516});
  const at::Tensor x = at::randn({700, 516});
  const at::Tensor whole = product(x, weight.t());
  cpu::FixedMatrix matrix(weight, /*int8=*/false, /*int16=*/true);
  for (const int64_t rows : {1, 33, 690}) {
    const at::Tensor out = x.new_empty({rows, 200});
    matrix.multiply(out, x.narrow(0, 5, rows), {});
    EXPECT_TRUE(out.equal(whole.narrow(0, 5, rows))) << rows;
  }
}

}  // namespace
}  // namespace qestrel
