#include "trainer/kernels/cpu/matmul.h"

#include <map>
#include <oneapi/dnnl/dnnl.hpp>
#include <unordered_map>

namespace qestrel::cpu {
namespace {

using dnnl::memory;

// oneDNN generates code for each shape, which takes as long as many products. Batches are rounded up to
// a few sizes, and this keeps their kernels.
class Kernels {
 public:
  void run(const Product& product, void* out, void* a, void* b, void* bias) {
    auto found = kernels_.find(product);
    if (found == kernels_.end()) {
      if (kernels_.size() >= 4096) kernels_.clear();
      found = kernels_.emplace(product, make(product)).first;
    }
    auto& [primitive, arguments] = found->second;
    arguments[DNNL_ARG_SRC].set_data_handle(a);
    arguments[DNNL_ARG_WEIGHTS].set_data_handle(b);
    arguments[DNNL_ARG_DST].set_data_handle(out);
    arguments[DNNL_ARG_SCRATCHPAD].set_data_handle(scratch_.get_data_handle());
    if (product.bias) arguments[DNNL_ARG_BIAS].set_data_handle(bias);
    primitive.execute(stream_, arguments);
    stream_.wait();
  }

 private:
  struct Kernel {
    dnnl::matmul primitive;
    std::unordered_map<int, memory> arguments;
  };

  Kernel make(const Product& p) {
    const auto type = [](bool bf16) { return bf16 ? memory::data_type::bf16 : memory::data_type::f32; };
    const memory::desc a({p.m, p.k}, type(p.bf16_operands), memory::dims{p.a_row_stride, p.a_column_stride});
    const memory::desc b({p.k, p.n}, type(p.bf16_operands), memory::dims{p.b_row_stride, p.b_column_stride});
    const memory::desc out({p.m, p.n}, type(p.bf16_out), memory::dims{p.out_row_stride, 1});
    const memory::desc bias =
        p.bias ? memory::desc({1, p.n}, type(p.bf16_operands), memory::format_tag::ab) : memory::desc();
    dnnl::post_ops after;
    if (p.accumulate) after.append_sum();
    if (p.relu) after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(after);
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    const dnnl::matmul::primitive_desc plan(engine_, a, b, bias, out, attributes);
    if (plan.scratchpad_desc().get_size() > scratch_.get_desc().get_size()) {
      scratch_ = memory(plan.scratchpad_desc(), engine_);
    }
    const auto unbound = [&](const memory::desc& shape) { return memory(shape, engine_, DNNL_MEMORY_NONE); };
    Kernel kernel = {dnnl::matmul(plan),
                     {{DNNL_ARG_SRC, unbound(a)},
                      {DNNL_ARG_WEIGHTS, unbound(b)},
                      {DNNL_ARG_DST, unbound(out)},
                      {DNNL_ARG_SCRATCHPAD, unbound(plan.scratchpad_desc())}}};
    if (p.bias) kernel.arguments[DNNL_ARG_BIAS] = unbound(bias);
    return kernel;
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  memory scratch_{memory::desc({1}, memory::data_type::u8, memory::format_tag::a), engine_};
  std::map<Product, Kernel> kernels_;
};

bool isa_includes(dnnl::cpu_isa wanted) {
  return (unsigned(dnnl::get_effective_cpu_isa()) & unsigned(wanted)) == unsigned(wanted);
}

}  // namespace

void multiply(const Product& product, void* out, void* a, void* b, void* bias) {
  thread_local Kernels kernels;
  kernels.run(product, out, a, b, bias);
}

bool has_native_bf16() { return isa_includes(dnnl::cpu_isa::avx512_core_bf16); }

bool can_emulate_bf16() { return isa_includes(dnnl::cpu_isa::avx512_core); }

std::string onednn_version() {
  return std::to_string(dnnl::version()->major) + '.' + std::to_string(dnnl::version()->minor);
}

}  // namespace qestrel::cpu
