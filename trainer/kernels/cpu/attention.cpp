// Sentences are too short for a matrix library to pay, so each head of each sentence is done here, in the
// cache. Queries go a register's width at a time, and their scores are held as [keys, queries]: the softmax
// then needs no sum across a register. The backward pass computes the scores again.

#include "trainer/kernels/cpu/attention.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "trainer/kernels/cpu/lanes.h"
#include "trainer/kernels/cpu/simd.h"

namespace qestrel::cpu {
namespace {

// It divides W, so a causal tile, which sees a multiple of W keys, adds nothing to the next keys' gradients.
template <int W>
constexpr int kBlockRows = std::min(W, 8);

constexpr int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

// A scratch matrix, or with its strides swapped, its transpose.
struct View {
  float* data;
  int64_t row_stride;
  int64_t column_stride = 1;

  float* row(int64_t r) const { return data + r * row_stride; }
  View transposed() const { return {data, column_stride, row_stride}; }
};

// out[height, width] = a[height, depth] b[depth, width], or += . Rows are rounded up to kBlockRows and
// columns to W; what that adds is never part of a depth, so whatever it holds does no harm.
template <int W, bool Accumulate, int Registers = 1>
void multiply(View out, View a, View b, int height, int width, int depth) {
  if constexpr (Registers == 1 && W == 16) {  // AVX-512 has the registers to use each element of a twice
    if (width % (2 * W) == 0) return multiply<W, Accumulate, 2>(out, a, b, height, width, depth);
  }
  using Register [[gnu::vector_size(4 * W), gnu::aligned(4), gnu::may_alias]] = float;
  for (int top = 0; top < height; top += kBlockRows<W>) {
    for (int left = 0; left < width; left += Registers * W) {
      // NOLINTNEXTLINE(modernize-avoid-c-arrays): a template would drop the attributes
      Register sums[kBlockRows<W>][Registers] = {};
      for (int k = 0; k < depth; ++k) {
        const Register* right =
            reinterpret_cast<const Register*>(b.row(k) + left);  // NOLINT(modernize-use-auto)
#pragma GCC unroll 8
        for (int r = 0; r < kBlockRows<W>; ++r) {
          for (int c = 0; c < Registers; ++c) sums[r][c] += a.row(top + r)[k * a.column_stride] * right[c];
        }
      }
#pragma GCC unroll 8
      for (int r = 0; r < kBlockRows<W>; ++r) {
        Register* to = reinterpret_cast<Register*>(out.row(top + r) + left);  // NOLINT(modernize-use-auto)
        for (int c = 0; c < Registers; ++c) to[c] = Accumulate ? to[c] + sums[r][c] : sums[r][c];
      }
    }
  }
}

// The first half of `a` and `b`, or the second, element by element in turn.
template <int Half, class Register, int... I>
void interleave(Register& out, const Register& a, const Register& b,
                std::integer_sequence<int, I...> /*lanes*/) {
  constexpr int kWidth = sizeof...(I);
  out = __builtin_shufflevector(a, b, (Half * kWidth / 2 + I / 2 + I % 2 * kWidth)...);
}

// out[W, W] = in[W, W]^T. Each round moves one bit of an element's row number into that of its column.
template <int W>
void transpose(View out, View in) {
  using Register [[gnu::vector_size(4 * W), gnu::aligned(4), gnu::may_alias]] = float;
  using Aligned [[gnu::vector_size(4 * W)]] = float;
  Aligned rows[W];  // NOLINT(modernize-avoid-c-arrays): as above
  Aligned next[W];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 16
  for (int r = 0; r < W; ++r) rows[r] = *reinterpret_cast<const Register*>(in.row(r));
#pragma GCC unroll 4
  for (int round = 1; round < W; round *= 2) {
#pragma GCC unroll 8
    for (int r = 0; r < W / 2; ++r) {
      interleave<0>(next[2 * r], rows[r], rows[r + W / 2], std::make_integer_sequence<int, W>());
      interleave<1>(next[2 * r + 1], rows[r], rows[r + W / 2], std::make_integer_sequence<int, W>());
    }
#pragma GCC unroll 16
    for (int r = 0; r < W; ++r) rows[r] = next[r];
  }
#pragma GCC unroll 16
  for (int r = 0; r < W; ++r) *reinterpret_cast<Register*>(out.row(r)) = rows[r];
}

// One thread's work space, and its work on one head of one sentence.
// The usual widths of a head are known to the compiler as Dim, which is otherwise 0.
template <class T, int W, int Dim>
class Head {
 public:
  explicit Head(const AttentionProblem& problem)
      : p_(problem),
        scale_(1 / std::sqrt(float(dim()))),
        tall_(round_up(problem.longest_keys, W)),
        memory_(size_t(tall_) * (4 * wide() + 2 * W) + size_t(4 * W) * wide() + W) {}

  void run(int sentence, int head) {
    const bool backward = p_.query_grad.data != nullptr;
    const int first_key = p_.key_offsets[sentence];
    const int keys = p_.key_offsets[sentence + 1] - first_key;
    column_ = int64_t(head) * dim();
    read(keys_, p_.keys, first_key, keys, 1);
    read(values_, p_.values, first_key, keys, 1);
    if (backward) {
      std::fill_n(key_grad_.data, keys * wide(), 0.F);
      std::fill_n(value_grad_.data, keys * wide(), 0.F);
    }
    const int start = p_.query_offsets[sentence];
    for (int first = start; first < p_.query_offsets[sentence + 1]; first += W) {
      const int queries = std::min(W, p_.query_offsets[sentence + 1] - first);
      const int seen = p_.causal ? first - start + queries : keys;
      read(queries_, p_.queries, first, queries, scale_);
      against(weights_, keys_, queries_, seen);
      softmax(seen, p_.causal ? first - start : seen);
      if (backward) {
        tile_backward(first, queries, seen);
      } else {
        multiply<W, false>(out_, weights_.transposed(), values_, queries, dim(), seen);
        write(p_.result, out_, first, queries, 1);
      }
    }
    if (backward) {
      write(p_.key_grad, key_grad_, first_key, keys, 1);
      write(p_.value_grad, value_grad_, first_key, keys, 1);
    }
  }

 private:
  int dim() const { return Dim > 0 ? Dim : p_.head_dim; }
  int wide() const { return round_up(dim(), W); }

  // Query i may see the keys up to last_key + i.
  void softmax(int keys, int last_key) {
    std::array<float, W> top{};
    std::array<float, W> total{};
    top.fill(-INFINITY);
    for (int j = 0; j < keys; ++j) {
      const auto higher = [=](int i, float most, float x) {
        return j <= last_key + i && x > most ? x : most;
      };
      Lanes::map(W, top.data(), higher, top.data(), weights_.row(j));
    }
    for (int j = 0; j < keys; ++j) {
      const auto weight = [=](int i, float x, float most) {
        const float value = rows::exponential(x - most);
        return j <= last_key + i ? value : 0.F;
      };
      Lanes::map(W, weights_.row(j), weight, weights_.row(j), top.data());
      Lanes::map(
          W, total.data(), [](int, float sum, float w) { return sum + w; }, total.data(), weights_.row(j));
    }
    Lanes::map(W, total.data(), [](int, float sum) { return 1 / sum; }, total.data());
    for (int j = 0; j < keys; ++j) {
      Lanes::map(
          W, weights_.row(j), [](int, float w, float share) { return w * share; }, weights_.row(j),
          total.data());
    }
  }

  void tile_backward(int first, int queries, int keys) {
    read(result_grad_, p_.result, first, queries, 1);
    multiply<W, true>(value_grad_, weights_, result_grad_, keys, dim(), queries);
    against(score_grad_, values_, result_grad_, keys);
    std::array<float, W> mean{};
    for (int j = 0; j < keys; ++j) {
      const auto add = [](int, float sum, float w, float dw) { return sum + w * dw; };
      Lanes::map(W, mean.data(), add, mean.data(), weights_.row(j), score_grad_.row(j));
    }
    for (int j = 0; j < keys; ++j) {
      const auto through_softmax = [](int, float w, float dw, float m) { return w * (dw - m); };
      Lanes::map(W, score_grad_.row(j), through_softmax, weights_.row(j), score_grad_.row(j), mean.data());
    }
    multiply<W, true>(key_grad_, score_grad_, queries_, keys, dim(), queries);
    multiply<W, false>(out_, score_grad_.transposed(), keys_, queries, dim(), keys);
    write(p_.query_grad, out_, first, queries, scale_);
  }

  // out[keys, queries] = of_keys of_queries^T
  void against(View out, View of_keys, View of_queries, int keys) {
    for (int d = 0; d < dim(); d += W) transpose<W>({turned_.row(d), W}, {of_queries.data + d, wide()});
    multiply<W, false>(out, of_keys, turned_, keys, W, dim());
  }

  T* row_of(AttentionProblem::Matrix matrix, int64_t token) const {
    return static_cast<T*>(matrix.data) + token * matrix.stride + column_;
  }

  void read(View to, AttentionProblem::Matrix from, int first, int count, float factor) const {
    for (int r = 0; r < count; ++r)
      Lanes::map(dim(), to.row(r), [=](int, float x) { return x * factor; }, row_of(from, first + r));
  }

  void write(AttentionProblem::Matrix to, View from, int first, int count, float factor) const {
    for (int r = 0; r < count; ++r)
      Lanes::map(dim(), row_of(to, first + r), [=](int, float x) { return x * factor; }, from.row(r));
  }

  View take(int height, int width) {
    const View view = {free_, width};
    free_ += int64_t(height) * width;
    return view;
  }

  const AttentionProblem& p_;
  float scale_;
  int tall_;
  int64_t column_ = 0;
  std::vector<float> memory_;
  float* free_ =
      memory_.data() + (-reinterpret_cast<uintptr_t>(memory_.data()) / sizeof(float)) % W;  // Aligned
  View keys_ = take(tall_, wide());
  View values_ = take(tall_, wide());
  View key_grad_ = take(tall_, wide());
  View value_grad_ = take(tall_, wide());
  View weights_ = take(tall_, W);
  View score_grad_ = take(tall_, W);
  View queries_ = take(W, wide());
  View result_grad_ = take(W, wide());
  View out_ = take(W, wide());
  View turned_ = take(wide(), W);
};

template <class T, int Dim>
void attend_as(const AttentionProblem& problem) {
  std::atomic<int> next = 0;
#pragma omp parallel
  with_simd([&](auto width) {
    Head<T, decltype(width)::value, Dim> work(problem);
    for (int sentence = next++; sentence < problem.sentences; sentence = next++) {
      for (int head = 0; head < problem.heads; ++head) work.run(sentence, head);
    }
  });
}

template <class T>
void attend_in(const AttentionProblem& problem) {
  if (problem.head_dim == 32) return attend_as<T, 32>(problem);
  if (problem.head_dim == 64) return attend_as<T, 64>(problem);
  attend_as<T, 0>(problem);
}

}  // namespace

void attend(const AttentionProblem& problem) {
  (problem.bf16 ? attend_in<rows::Bf16> : attend_in<float>)(problem);
}

}  // namespace qestrel::cpu
