// Sentences are too short for a matrix library to pay, so each head of each sentence is done here, in the
// cache. Queries go a register's width at a time, and their scores are held as [keys, queries]: the softmax
// then needs no sum across a register. The backward pass computes the scores again.

#include "trainer/kernels/cpu/attention.h"

#include <algorithm>
#include <array>
#include <atomic>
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
template <int W, bool Accumulate>
void multiply(View out, View a, View b, int height, int width, int depth) {
  using Register [[gnu::vector_size(4 * W), gnu::aligned(4), gnu::may_alias]] = float;
  for (int top = 0; top < height; top += kBlockRows<W>) {
    for (int left = 0; left < width; left += W) {
      // NOLINTNEXTLINE(modernize-avoid-c-arrays): a template would drop the attributes
      Register sums[kBlockRows<W>] = {};
      for (int k = 0; k < depth; ++k) {
        const Register right = *reinterpret_cast<const Register*>(b.row(k) + left);
#pragma GCC unroll 8
        for (int r = 0; r < kBlockRows<W>; ++r) sums[r] += a.row(top + r)[k * a.column_stride] * right;
      }
#pragma GCC unroll 8
      for (int r = 0; r < kBlockRows<W>; ++r) {
        Register& to = *reinterpret_cast<Register*>(out.row(top + r) + left);
        to = Accumulate ? to + sums[r] : sums[r];
      }
    }
  }
}

// One thread's work space, and its work on one head of one sentence.
template <class T, int W>
class Head {
 public:
  explicit Head(const AttentionProblem& problem)
      : p_(problem),
        dim_(problem.head_dim),
        scale_(1 / std::sqrt(float(dim_))),
        wide_(round_up(dim_, W)),
        tall_(round_up(problem.longest_keys, W)),
        memory_(size_t(tall_) * (4 * wide_ + 2 * W) + size_t(4 * W) * wide_ + W) {}

  void run(int sentence, int head) {
    const bool backward = p_.query_grad.data != nullptr;
    const int first_key = p_.key_offsets[sentence];
    const int keys = p_.key_offsets[sentence + 1] - first_key;
    column_ = int64_t(head) * dim_;
    read(keys_, p_.keys, first_key, keys, 1);
    read(values_, p_.values, first_key, keys, 1);
    if (backward) {
      std::fill_n(key_grad_.data, keys * wide_, 0.F);
      std::fill_n(value_grad_.data, keys * wide_, 0.F);
    }
    const int start = p_.query_offsets[sentence];
    for (int first = start; first < p_.query_offsets[sentence + 1]; first += W) {
      const int queries = std::min(W, p_.query_offsets[sentence + 1] - first);
      const int seen = p_.causal ? first - start + queries : keys;
      read(queries_, p_.queries, first, queries, scale_);
      against(weights_, keys_, queries_, seen, queries);
      softmax(seen, p_.causal ? first - start : seen);
      if (backward) {
        tile_backward(first, queries, seen);
      } else {
        multiply<W, false>(out_, weights_.transposed(), values_, queries, dim_, seen);
        write(p_.result, out_, first, queries, 1);
      }
    }
    if (backward) {
      write(p_.key_grad, key_grad_, first_key, keys, 1);
      write(p_.value_grad, value_grad_, first_key, keys, 1);
    }
  }

 private:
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
    multiply<W, true>(value_grad_, weights_, result_grad_, keys, dim_, queries);
    against(score_grad_, values_, result_grad_, keys, queries);
    std::array<float, W> mean{};
    for (int j = 0; j < keys; ++j) {
      const auto add = [](int, float sum, float w, float dw) { return sum + w * dw; };
      Lanes::map(W, mean.data(), add, mean.data(), weights_.row(j), score_grad_.row(j));
    }
    for (int j = 0; j < keys; ++j) {
      const auto through_softmax = [](int, float w, float dw, float m) { return w * (dw - m); };
      Lanes::map(W, score_grad_.row(j), through_softmax, weights_.row(j), score_grad_.row(j), mean.data());
    }
    multiply<W, true>(key_grad_, score_grad_, queries_, keys, dim_, queries);
    multiply<W, false>(out_, score_grad_.transposed(), keys_, queries, dim_, keys);
    write(p_.query_grad, out_, first, queries, scale_);
  }

  // out[keys, queries] = of_keys of_queries^T
  void against(View out, View of_keys, View of_queries, int keys, int queries) {
    for (int i = 0; i < queries; ++i) {
      for (int d = 0; d < dim_; ++d) turned_.row(d)[i] = of_queries.row(i)[d];
    }
    multiply<W, false>(out, of_keys, turned_, keys, W, dim_);
  }

  T* row_of(AttentionProblem::Matrix matrix, int64_t token) const {
    return static_cast<T*>(matrix.data) + token * matrix.stride + column_;
  }

  void read(View to, AttentionProblem::Matrix from, int first, int count, float factor) const {
    for (int r = 0; r < count; ++r)
      Lanes::map(dim_, to.row(r), [=](int, float x) { return x * factor; }, row_of(from, first + r));
  }

  void write(AttentionProblem::Matrix to, View from, int first, int count, float factor) const {
    for (int r = 0; r < count; ++r)
      Lanes::map(dim_, row_of(to, first + r), [=](int, float x) { return x * factor; }, from.row(r));
  }

  View take(int height, int width) {
    const View view = {free_, width};
    free_ += int64_t(height) * width;
    return view;
  }

  const AttentionProblem& p_;
  int dim_;
  float scale_;
  int wide_;
  int tall_;
  int64_t column_ = 0;
  std::vector<float> memory_;
  float* free_ =
      memory_.data() + (-reinterpret_cast<uintptr_t>(memory_.data()) / sizeof(float)) % W;  // Aligned
  View keys_ = take(tall_, wide_);
  View values_ = take(tall_, wide_);
  View key_grad_ = take(tall_, wide_);
  View value_grad_ = take(tall_, wide_);
  View weights_ = take(tall_, W);
  View score_grad_ = take(tall_, W);
  View queries_ = take(W, wide_);
  View result_grad_ = take(W, wide_);
  View out_ = take(W, wide_);
  View turned_ = take(wide_, W);
};

template <class T>
void attend_as(const AttentionProblem& problem) {
  std::atomic<int> next = 0;
#pragma omp parallel
  with_simd([&](auto width) {
    Head<T, decltype(width)::value> work(problem);
    for (int sentence = next++; sentence < problem.sentences; sentence = next++) {
      for (int head = 0; head < problem.heads; ++head) work.run(sentence, head);
    }
  });
}

}  // namespace

void attend(const AttentionProblem& problem) {
  (problem.bf16 ? attend_as<rows::Bf16> : attend_as<float>)(problem);
}

}  // namespace qestrel::cpu
