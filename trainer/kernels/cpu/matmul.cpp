#include "trainer/kernels/cpu/matmul.h"

#include <omp.h>

#include <map>
#include <mutex>
#include <oneapi/dnnl/dnnl.hpp>
#include <unordered_map>

namespace qestrel::cpu {
namespace {

using dnnl::memory;

constexpr int kColumnScales = DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory::data_type type_of(Element element) {
  if (element == Element::kInt8) return memory::data_type::s8;
  return element == Element::kBf16 ? memory::data_type::bf16 : memory::data_type::f32;
}

memory::desc matrix(int64_t rows, int64_t columns, Element element,
                    memory::format_tag order = memory::format_tag::ab) {
  return {{rows, columns}, type_of(element), order};
}

memory::desc plain_b(const Product& p, Element element) {
  return {{p.k, p.n}, type_of(element), memory::dims{p.b_row_stride, p.b_column_stride}};
}

// oneDNN's choice may go by the rows and threads of a product. The first one stands for all.
memory::desc packed_layout(int64_t n, int64_t k, Element element) {
  static std::mutex mutex;
  static std::map<std::tuple<int64_t, int64_t, Element>, memory::desc> layouts;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = layouts.try_emplace({n, k, element});
  if (is_new) {
    constexpr int64_t kRows = 1024;
    entry->second = dnnl::matmul::primitive_desc(engine(), matrix(kRows, k, element),
                                                 matrix(k, n, element, memory::format_tag::any),
                                                 matrix(kRows, n, Element::kFp32))
                        .weights_desc();
  }
  return entry->second;
}

// oneDNN generates code for each shape, which takes as long as many products. Batches are rounded up to
// a few sizes, and this keeps their kernels.
class Kernels {
 public:
  void run(const Product& product, const Operands& operands) {
    const std::pair key = {product, omp_get_max_threads()};
    auto found = kernels_.find(key);
    if (found == kernels_.end()) {
      if (kernels_.size() >= 4096) kernels_.clear();
      found = kernels_.emplace(key, make(product)).first;
    }
    auto& [primitive, arguments] = found->second;
    arguments[DNNL_ARG_SRC].set_data_handle(operands.a);
    arguments[DNNL_ARG_WEIGHTS].set_data_handle(operands.b);
    arguments[DNNL_ARG_DST].set_data_handle(operands.out);
    arguments[DNNL_ARG_SCRATCHPAD].set_data_handle(scratch_.get_data_handle());
    if (product.bias != Element::kNone) arguments[DNNL_ARG_BIAS].set_data_handle(operands.bias);
    if (product.operands == Element::kInt8) arguments[kColumnScales].set_data_handle(operands.scales);
    primitive.execute(stream_, arguments);
    stream_.wait();
  }

 private:
  struct Kernel {
    dnnl::matmul primitive;
    std::unordered_map<int, memory> arguments;
  };

  Kernel make(const Product& p) {
    const memory::desc a({p.m, p.k}, type_of(p.operands), memory::dims{p.a_row_stride, p.a_column_stride});
    const memory::desc b = p.b_row_stride == 0 ? packed_layout(p.n, p.k, p.operands) : plain_b(p, p.operands);
    const memory::desc out({p.m, p.n}, type_of(p.out), memory::dims{p.out_row_stride, 1});
    const memory::desc bias = p.bias != Element::kNone ? matrix(1, p.n, p.bias) : memory::desc();
    std::map<int, memory::desc> shapes = {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, out}};
    if (p.bias != Element::kNone) shapes[DNNL_ARG_BIAS] = bias;
    dnnl::post_ops after;
    if (p.accumulate) after.append_sum();
    if (p.gelu) after.append_eltwise(dnnl::algorithm::eltwise_gelu_erf, 0, 0);
    if (p.relu) after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(after);
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    if (p.operands == Element::kInt8) {
      attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 0b10);
      shapes[kColumnScales] = matrix(1, p.n, Element::kFp32);
    }
    const dnnl::matmul::primitive_desc plan(engine(), a, b, bias, out, attributes);
    shapes[DNNL_ARG_SCRATCHPAD] = plan.scratchpad_desc();
    if (plan.scratchpad_desc().get_size() > scratch_.get_desc().get_size()) {
      scratch_ = memory(plan.scratchpad_desc(), engine());
    }
    Kernel kernel = {dnnl::matmul(plan)};
    for (const auto& [role, shape] : shapes)
      kernel.arguments[role] = memory(shape, engine(), DNNL_MEMORY_NONE);
    return kernel;
  }

  dnnl::stream stream_{engine()};
  memory scratch_{matrix(1, 1, Element::kInt8), engine()};
  std::map<std::pair<Product, int>, Kernel> kernels_;  // By the number of threads too
};

bool isa_includes(dnnl::cpu_isa wanted) {
  return (unsigned(dnnl::get_effective_cpu_isa()) & unsigned(wanted)) == unsigned(wanted);
}

}  // namespace

void multiply(const Product& product, const Operands& operands) {
  thread_local Kernels kernels;
  kernels.run(product, operands);
}

int64_t packed_bytes(const Product& p) { return int64_t(packed_layout(p.n, p.k, p.operands).get_size()); }

void pack(const Product& p, Element from_element, void* from, void* to) {
  memory plain(plain_b(p, from_element), engine(), from);
  memory packed(packed_layout(p.n, p.k, p.operands), engine(), to);
  dnnl::stream stream(engine());
  dnnl::reorder(plain, packed).execute(stream, plain, packed);
  stream.wait();
}

bool has_native_bf16() { return isa_includes(dnnl::cpu_isa::avx512_core_bf16); }

bool has_native_int8() {
  return isa_includes(dnnl::cpu_isa::avx512_core_vnni) || isa_includes(dnnl::cpu_isa::avx2_vnni);
}

bool can_emulate_bf16() { return isa_includes(dnnl::cpu_isa::avx512_core); }

std::string onednn_version() {
  return std::to_string(dnnl::version()->major) + '.' + std::to_string(dnnl::version()->minor);
}

}  // namespace qestrel::cpu
