#include "trainer/kernels/cpu/products.h"

#include <ATen/ops/empty.h>

#include "trainer/kernels/cpu/int16.h"
#include "trainer/kernels/cpu/matmul.h"
#include "trainer/kernels/dispatch.h"

namespace qestrel::cpu {
namespace {

Element element_of(const at::Tensor& x) {
  if (!x.defined()) return Element::kNone;
  if (x.scalar_type() == at::kChar) return Element::kInt8;
  return x.scalar_type() == at::kBFloat16 ? Element::kBf16 : Element::kFp32;
}

// With a packed b.
Product product_of(const at::Tensor& out, const at::Tensor& a, const Epilogue& epilogue) {
  return {.m = a.size(0),
          .n = out.size(1),
          .k = a.size(1),
          .a_row_stride = a.stride(0),
          .a_column_stride = a.stride(1),
          .out_row_stride = out.stride(0),
          .operands = element_of(a),
          .out = element_of(out),
          .bias = element_of(epilogue.bias),
          .relu = epilogue.relu,
          .gelu = epilogue.gelu,
          .accumulate = epilogue.accumulate};
}

Product with_strides_of(const at::Tensor& b, Product product) {
  product.b_row_stride = b.stride(0);
  product.b_column_stride = b.stride(1);
  return product;
}

at::Tensor packed(const at::Tensor& b, Element element) {
  const Product product = with_strides_of(b, {.n = b.size(1), .k = b.size(0), .operands = element});
  at::Tensor result = at::empty({packed_bytes(product)}, at::kByte);
  pack(product, element_of(b), b.data_ptr(), result.data_ptr());
  return result;
}

struct Scaled {
  at::Tensor values;
  at::Tensor scales;  // [rows]; undefined unless the values are int8
};

Scaled quantised(const at::Tensor& x, const at::Tensor& factors, int levels) {
  Scaled result = {at::empty(x.sizes(), at::kChar), at::empty({x.size(0)}, at::kFloat)};
  qestrel::run_rows(x, x.size(0), [&]<class T>(T) {
    return rows::Quantise<T>{
        data<T>(x),     data<float>(factors), data<int8_t>(result.values), data<float>(result.scales),
        int(x.size(1)), float(levels)};
  });
  return result;
}

// The root of how far each column exceeds the median one, as in SmoothQuant (Xiao et al., 2023).
// Undefined if none stands out, or if there are too few rows to tell.
at::Tensor excess_of_columns(const at::Tensor& x) {
  const at::Tensor largest = x.abs().amax(0).to(at::kFloat);
  const at::Tensor excess = largest.div(largest.median().clamp_min(1e-6)).clamp_min(1);
  return x.size(0) >= 16 && excess.max().item<float>() > 4 ? excess.sqrt() : at::Tensor();
}

}  // namespace

void matmul(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b, const Epilogue& epilogue) {
  const Product product = product_of(out, a, epilogue);
  // oneDNN packs b again for each band of rows. In a backward pass of wide layers, once is faster.
  const bool once = product.m >= 512 && b.numel() >= 1 << 18 && b.stride(1) == 1;
  const at::Tensor right = once ? packed(b, product.operands) : b;
  multiply(once ? product : with_strides_of(b, product),
           {out.data_ptr(), a.data_ptr(), right.data_ptr(), data<char>(epilogue.bias)});
}

void matmul_in_int16(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
                     const Epilogue& epilogue) {
  int16::multiply(with_strides_of(b, product_of(out, a, epilogue)),
                  {out.data_ptr(), a.data_ptr(), b.data_ptr(), data<char>(epilogue.bias)});
}

void FixedMatrix::multiply_in_int16(const at::Tensor& out, const at::Tensor& x, const Epilogue& epilogue) {
  const Product product = product_of(out, x, epilogue);
  std::call_once(prepared_, [&] {
    packed_ = at::empty({int16::packed_bytes(product)}, at::kByte);
    int16::pack(with_strides_of(weight_.t(), product), weight_.data_ptr(), packed_.data_ptr());
  });
  int16::multiply(product, {out.data_ptr(), x.data_ptr(), packed_.data_ptr(), data<char>(epilogue.bias)});
  if (!epilogue.gelu) return;
  qestrel::run_rows(out, out.size(0),
                    [&]<class T>(T) { return rows::Gelu<T>{data<T>(out), data<T>(out), int(out.size(1))}; });
}

void FixedMatrix::prepare(const at::Tensor& x) {
  // A layer that narrows reads a sparse activation, whose large columns differ from token to token.
  const at::Tensor growth =
      calibrating && weight_.size(0) >= weight_.size(1) ? excess_of_columns(x) : at::Tensor();
  if (growth.defined()) input_factors_ = growth.reciprocal();
  // Without VNNI, pairs of products are summed in 16 bits, which a weight of 8 bits could overflow.
  const Scaled b = int8_ ? quantised(weight_, growth, has_native_int8() ? 127 : 63) : Scaled{weight_};
  packed_ = packed(b.values.t(), int8_ ? Element::kInt8 : element_of(x));
  scales_ = b.scales;
}

void FixedMatrix::multiply(const at::Tensor& out, const at::Tensor& x, const Epilogue& epilogue) {
  if (int16_) return multiply_in_int16(out, x, epilogue);
  std::call_once(prepared_, [&] { prepare(x); });
  const Scaled a = int8_ ? quantised(x, input_factors_, 127) : Scaled{x};
  const Epilogue fused = int8_ ? Epilogue() : epilogue;
  cpu::multiply(product_of(out, a.values, fused), {out.data_ptr(), a.values.data_ptr(), packed_.data_ptr(),
                                                   data<char>(fused.bias), data<float>(scales_)});
  if (!int8_) return;
  // oneDNN takes a scale for each row only without packing, and on some processors only in its slowest code.
  qestrel::run_rows(out, out.size(0), [&]<class T>(T) {
    return rows::Rescale<T>{data<T>(out),     data<float>(a.scales), data<T>(epilogue.bias),
                            int(out.size(1)), epilogue.relu,         epilogue.gelu};
  });
}

}  // namespace qestrel::cpu
