// Flash attention works in blocks of 128 by 128 tokens, of which a sentence fills a twentieth. Here a warp
// takes 16 tokens of one head. Each output has one writer, so the result is the same every time.

#include "cluster/cuda_check.h"
#include "trainer/kernels/cuda/sentence_attention.h"
#include "trainer/kernels/cuda/tiles.cuh"

namespace qestrel::cuda {
namespace {

constexpr int kBlockWarps = 4;

// A sentence's tiles take the slots from this one on. That leaves some slots empty, but needs no list.
__host__ __device__ int first_slot(int first_token, int sentence) {
  return first_token / kTileRows + sentence;
}

// One tile of a sentence's queries or keys, in one head.
struct Work {
  Place queries;
  Place keys;
  Place own;
  bool causal;

  __device__ Work(const AttentionProblem& p, const int32_t* own_offsets) : causal(p.causal) {
    const int warp = int(blockIdx.x * kBlockWarps + threadIdx.x / 32);
    const int slot = warp / p.heads;
    const int head = warp % p.heads;
    int sentence = 0;
    for (int count = p.sentences; count > 1;) {  // A search that the 32 threads narrow 32-fold at a time
      const int step = (count + 31) / 32;
      const int probe = sentence + int(threadIdx.x % 32) * step;
      const bool before = probe < sentence + count && first_slot(own_offsets[probe], probe) <= slot;
      const int skipped = (__popc(__ballot_sync(~0U, before)) - 1) * step;
      sentence += skipped;
      count = min(step, count - skipped);
    }
    queries = {p.query_offsets[sentence], p.query_offsets[sentence + 1], head};
    keys = {p.key_offsets[sentence], p.key_offsets[sentence + 1], head};
    const int start = own_offsets[sentence];
    own = {start + kTileRows * (slot - first_slot(start, sentence)), own_offsets[sentence + 1], head};
  }

  __device__ bool empty() const { return own.first >= own.end; }

  // Causal attention has the same tokens for queries and keys.
  __device__ bool sees(int query, int key) const {
    return query < queries.end && key < keys.end && (!causal || key <= query);
  }
  __device__ int end_of_seen_keys() const { return causal ? own.first + 1 : keys.end; }

  // A token's entry in a [query tokens, heads] array. Past the sentence's end it is that of its last token.
  __device__ int64_t entry(const AttentionProblem& p, int query) const {
    return int64_t(min(query, queries.end - 1)) * p.heads + own.head;
  }
};

template <int Dim>
__device__ float score_scale() {
  return 1 / sqrtf(Dim);
}

__device__ float sum_across_row(float value) {
  return across_row(value, [](float a, float b) { return a + b; });
}

template <int Dim>
__global__ void attend(const AttentionProblem p, const AttentionTrace trace) {
  const Work work(p, p.query_offsets);
  if (work.empty()) return;
  const Tile<Dim> queries(p.queries, work.own);
  Sums<Dim> result;
  float top[2] = {-1e30F, -1e30F};
  float total[2] = {};
  for (Place other = work.keys; other.first < work.end_of_seen_keys(); other.first += kTileRows) {
    const Tile<Dim> keys(p.keys, other);
    const Tile<Dim> values(p.values, other);
    Square weights(queries, keys);
    float highest[2] = {top[0], top[1]};
    weights.each([&](float& x, int half, int i) {
      x = work.sees(work.own.first + row(half), other.first + column(i)) ? x * score_scale<Dim>() : -INFINITY;
      highest[half] = fmaxf(highest[half], x);
    });
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const float higher = across_row(highest[half], [](float a, float b) { return fmaxf(a, b); });
      const float fade = __expf(top[half] - higher);
      top[half] = higher;
      total[half] *= fade;
      result.scale(half, fade);
    }
    weights.each([&](float& x, int half, int) { total[half] += x = __expf(x - top[half]); });
    result.add(weights, values);
  }
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const float sum = sum_across_row(total[half]);
    result.scale(half, 1 / sum);
    const int query = work.own.first + row(half);
    if (query < work.own.end) trace.log_sums[work.entry(p, query)] = top[half] + __logf(sum);
  }
  result.store(p.result, work.own);
}

// Turns a score into its weight, and the weight's gradient into the score's.
template <int Dim>
__device__ void through_softmax(bool seen, float log_sum, float mean_grad, float& score, float& grad) {
  score = seen ? __expf(score * score_scale<Dim>() - log_sum) : 0;
  grad = score * (grad - mean_grad) * score_scale<Dim>();
}

template <int Dim>
__global__ void query_gradients(const AttentionProblem p, const AttentionTrace trace) {
  const Work work(p, p.query_offsets);
  if (work.empty()) return;
  const Tile<Dim> queries(p.queries, work.own);
  const Tile<Dim> result_grad(p.result, work.own);
  const Tile<Dim> result(trace.result, work.own);
  float log_sum[2];
  float mean_grad[2] = {};
#pragma unroll
  for (int half = 0; half < 2; ++half) {
#pragma unroll
    for (int k = 0; k < Dim / 8; ++k) {
      const float2 y = unpack(result.pairs[half][k]);
      const float2 dy = unpack(result_grad.pairs[half][k]);
      mean_grad[half] += y.x * dy.x + y.y * dy.y;
    }
    mean_grad[half] = sum_across_row(mean_grad[half]);
    const int query = work.own.first + row(half);
    log_sum[half] = trace.log_sums[work.entry(p, query)];
    if (query < work.own.end) trace.mean_grads[work.entry(p, query)] = mean_grad[half];
  }
  Sums<Dim> query_grad;
  for (Place other = work.keys; other.first < work.end_of_seen_keys(); other.first += kTileRows) {
    const Tile<Dim> keys(p.keys, other);
    const Tile<Dim> values(p.values, other);
    Square weights(queries, keys);
    Square grads(result_grad, values);
    weights.each([&](float& x, int half, int i) {
      const bool seen = work.sees(work.own.first + row(half), other.first + column(i));
      through_softmax<Dim>(seen, log_sum[half], mean_grad[half], x, grads.at[half][i]);
    });
    query_grad.add(grads, keys);
  }
  query_grad.store(p.query_grad, work.own);
}

// Here the squares are [keys, queries].
template <int Dim>
__global__ void key_and_value_gradients(const AttentionProblem p, const AttentionTrace trace) {
  const Work work(p, p.key_offsets);
  if (work.empty()) return;
  const Tile<Dim> keys(p.keys, work.own);
  const Tile<Dim> values(p.values, work.own);
  Sums<Dim> key_grad;
  Sums<Dim> value_grad;
  for (Place other = p.causal ? work.own : work.queries; other.first < other.end; other.first += kTileRows) {
    const Tile<Dim> queries(p.queries, other);
    const Tile<Dim> result_grad(p.result, other);
    Square weights(keys, queries);
    Square grads(values, result_grad);
    weights.each([&](float& x, int half, int i) {
      const int query = other.first + column(i);
      through_softmax<Dim>(work.sees(query, work.own.first + row(half)), trace.log_sums[work.entry(p, query)],
                           trace.mean_grads[work.entry(p, query)], x, grads.at[half][i]);
    });
    value_grad.add(weights, result_grad);
    key_grad.add(grads, queries);
  }
  key_grad.store(p.key_grad, work.own);
  value_grad.store(p.value_grad, work.own);
}

template <int Dim>
void run(const AttentionProblem& p, const AttentionTrace& trace, cudaStream_t stream) {
  const auto launch = [&](auto kernel, int tokens) {
    const int warps = first_slot(tokens, p.sentences) * p.heads;
    kernel<<<(warps + kBlockWarps - 1) / kBlockWarps, 32 * kBlockWarps, 0, stream>>>(p, trace);
    check_cuda(cudaGetLastError());
  };
  if (p.query_grad.data == nullptr) return launch(attend<Dim>, p.query_tokens);
  launch(query_gradients<Dim>, p.query_tokens);
  launch(key_and_value_gradients<Dim>, p.key_tokens);
}

}  // namespace

void sentence_attention(const AttentionProblem& problem, const AttentionTrace& trace, CUstream_st* stream) {
  (problem.head_dim == 32 ? run<32> : run<64>)(problem, trace, stream);
}

}  // namespace qestrel::cuda
