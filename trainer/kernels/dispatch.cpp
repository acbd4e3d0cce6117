#include "trainer/kernels/dispatch.h"

#include "trainer/kernels/cpu/products.h"

namespace qestrel {

void matmul(const Parameter& weight, const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
            const Epilogue& epilogue) {
  weight.int16 ? cpu::matmul_in_int16(out, a, b, epilogue) : matmul(out, a, b, epilogue);
}

Projection::Projection(const Parameter& weight, bool many) : weight_(weight), many_(many) {
  if (!weight.fixed) transposed_ = many ? weight.compute.t().contiguous() : weight.compute.t();
}

void Projection::operator()(const at::Tensor& out, const at::Tensor& x, const Epilogue& epilogue) const {
  if (weight_.fixed) return weight_.fixed->multiply(out, x.contiguous(), epilogue);
  many_ ? matmul(out, x, transposed_, epilogue) : matmul(weight_, out, x, transposed_, epilogue);
}

void add_column_sums(const at::Tensor& sums, const at::Tensor& values, const at::Tensor& inputs,
                     const at::Tensor& moments) {
  constexpr int64_t kBandRows = 256;
  const int64_t count = values.size(0);
  const int dim = int(values.size(1));
  const int64_t bands = (count + kBandRows - 1) / kBandRows;
  const int64_t tiles = (dim + rows::ColumnSums<float>::kTile - 1) / rows::ColumnSums<float>::kTile;
  const at::Tensor out = bands == 1 ? sums : sums.new_empty({bands, dim});
  run_rows(values, bands * tiles, [&]<class T>(T) {
    return rows::ColumnSums<T>{data<T>(values),     data<float>(out),    count, kBandRows, dim, bands == 1,
                               data<float>(inputs), data<float>(moments)};
  });
  if (bands > 1) add_column_sums(sums, out);
}

AttentionProblem attention_problem(const Qkv& in, const AttentionLayout& layout, const at::Tensor& result,
                                   const Qkv& grads) {
  const auto matrix = [](const at::Tensor& x) {
    return x.defined() ? AttentionProblem::Matrix{x.data_ptr(), x.stride(0)} : AttentionProblem::Matrix{};
  };
  return {.queries = matrix(in.queries),
          .keys = matrix(in.keys),
          .values = matrix(in.values),
          .result = matrix(result),
          .query_grad = matrix(grads.queries),
          .key_grad = matrix(grads.keys),
          .value_grad = matrix(grads.values),
          .query_offsets = data<int32_t>(layout.queries.offsets),
          .key_offsets = data<int32_t>(layout.keys.offsets),
          .sentences = int(layout.queries.offsets.size(0) - 1),
          .query_tokens = int(in.queries.size(0)),
          .key_tokens = int(in.keys.size(0)),
          .longest_keys = int(layout.keys.longest),
          .heads = int(layout.heads),
          .head_dim = int(result.size(1) / layout.heads),
          .causal = layout.causal,
          .bf16 = result.scalar_type() == at::kBFloat16};
}

}  // namespace qestrel
