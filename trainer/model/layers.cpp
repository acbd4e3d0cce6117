#include "trainer/model/layers.h"

#include <ATen/ops/cat.h>

#include <cmath>

#include "support/hash.h"
#include "trainer/kernels/lstm.h"

namespace qestrel {

Start for_inputs(int64_t in) { return {.deviation = 1 / std::sqrt(3.0 * double(in))}; }

Linear::Linear(const Scope& scope, int64_t in, int64_t out)
    : weight_(scope.declare("weight", {out, in}, for_inputs(in))), bias_(scope.declare("bias", {out}, {})) {}

at::Tensor Linear::operator()(const at::Tensor& x, Activation activation) const {
  return linear(x, weight_, bias_, activation);
}

AddNorm::AddNorm(const Scope& scope, int64_t dim, float epsilon)
    : gain_(scope.declare("gain", {dim}, {.mean = 1})),
      bias_(scope.declare("bias", {dim}, {})),
      site_(uint32_t(hash_text(scope.name))),
      epsilon_(epsilon) {}

Stream AddNorm::operator()(const Stream& stream, const at::Tensor& branch, const Side& side,
                           const Step& step) const {
  return add_norm(stream.sum, branch, gain_, bias_, {step, side.dropout_keys, site_}, epsilon_);
}

Readout::Readout(const Scope& scope, int64_t in)
    : weight_(scope.declare("weight", {in}, for_inputs(in))), bias_(scope.declare("bias", {1}, {})) {}

at::Tensor Readout::operator()(const at::Tensor& x) const {
  return x.to(at::kFloat).mul(whole(weight_)).sum(1).add(whole(bias_));
}

BiLstm::Reader::Reader(const Scope& scope, int64_t in, int64_t units)
    : input(scope / "input", in, 4 * units),
      recurrent(scope.declare("recurrent", {4 * units, units}, for_inputs(units))) {}

at::Tensor BiLstm::Reader::read(const at::Tensor& x, const Permutation& order,
                                const std::vector<int64_t>& step_sizes) const {
  return permute_rows(lstm(input(permute_rows(x, order)), recurrent, step_sizes), order.inverted());
}

BiLstm::BiLstm(const Scope& scope, int64_t in, int64_t units)
    : forward_(scope / "forward", in, units), backward_(scope / "backward", in, units) {}

at::Tensor BiLstm::operator()(const at::Tensor& x, const Side& side) const {
  const TimeMajor order = time_major(side);
  return at::cat({forward_.read(x, order.forward, order.step_sizes),
                  backward_.read(x, order.backward, order.step_sizes)},
                 1);
}

at::Tensor sentence_means(const at::Tensor& states, const Side& side) {
  const at::Tensor values = states.to(at::kFloat);
  const at::Tensor sums =
      values.new_zeros({std::ssize(side.lengths), values.size(1)}).index_add(0, side.sentence, values);
  return sums.div(side.sentences.offsets.diff().unsqueeze(1));
}

}  // namespace qestrel
