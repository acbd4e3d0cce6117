#include <ATen/ops/linear.h>
#include <ATen/ops/randn.h>

#include "tests/fixtures/devices.h"
#include "trainer/kernels/cpu/products.h"

namespace qestrel {
namespace {

double error_of(cpu::FixedMatrix& matrix, const at::Tensor& x, const at::Tensor& weight) {
  const at::Tensor out = x.new_empty({x.size(0), weight.size(0)});
  matrix.multiply(out, x, {});
  return relative_error(out, at::linear(exact(x), exact(weight)));
}

TEST(FixedMatrix, MatchesThePlainProductAtAnySize) {
  at::manual_seed(1);
  for (const bool int8 : {false, true}) {
    for (const auto& [out, in] : {std::pair{4, 20}, {200, 48}, {64, 516}}) {
      const at::Tensor weight = at::randn({out, in});
      cpu::FixedMatrix matrix(weight, int8);
      for (const int64_t rows : {1, 33, 700})
        EXPECT_LT(error_of(matrix, at::randn({rows, in}), weight), int8 ? 0.03 : 1e-6) << out << ' ' << rows;
    }
  }
}

TEST(FixedMatrix, CalibrationSavesTheBitsThatALargeColumnWouldTake) {
  at::manual_seed(1);
  const at::Tensor weight = at::randn({256, 256});
  weight.select(1, 7).mul_(0.02);
  const auto input = [] {
    at::Tensor x = at::randn({64, 256});
    x.select(1, 7).add_(100);
    return x;
  };
  cpu::FixedMatrix plain(weight, /*int8=*/true);
  cpu::FixedMatrix calibrated(weight, /*int8=*/true);
  calibrated.calibrating = true;
  error_of(calibrated, input(), weight);
  EXPECT_LT(error_of(calibrated, input(), weight), error_of(plain, input(), weight) / 3);
}

}  // namespace
}  // namespace qestrel
