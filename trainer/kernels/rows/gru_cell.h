#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// One time step of a GRU; a row is a sentence. The gates are reset, update and candidate, and the reset gate
// acts after the recurrent product, as in cuDNN, so that one product serves all three.
template <class T>
struct GruCell {
  const T* from_input;        // [rows, 3 * units]
  const float* from_context;  // [rows, 3 * units]
  const float* from_hidden;   // [rows, hidden_stride]
  const float* previous_states;
  float* gates;  // [rows, 3 * units], after their activations
  float* states;
  T* hidden;            // The states in the compute type
  T* next_step_hidden;  // A copy, for the sentences that go on
  int64_t going_on;
  int64_t hidden_stride;
  int units;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t n = units;
    const int64_t at = row * n;
    const T* x = from_input + 3 * at;
    const float* c = from_context + 3 * at;
    const float* h = from_hidden + row * hidden_stride;
    float* g = gates + 3 * at;
    const auto gate = [](int, float a, float b, float d) { return logistic(a + b + d); };
    lanes.map(units, g, gate, x, c, h);
    lanes.map(units, g + n, gate, x + n, c + n, h + n);
    const auto candidate = [](int, float a, float b, float d, float reset) {
      return hyperbolic_tangent(a + b + reset * d);
    };
    lanes.map(units, g + 2 * n, candidate, x + 2 * n, c + 2 * n, h + 2 * n, g);
    const auto blend = [](int, float update, float fresh, float old) {
      return fresh + update * (old - fresh);
    };
    lanes.map(units, states + at, blend, g + n, g + 2 * n, previous_states + at);
    const auto same = Same();
    lanes.map(units, hidden + at, same, states + at);
    if (row < going_on) lanes.map(units, next_step_hidden + at, same, states + at);
  }
};

template <class T>
struct GruCellBackward {
  const T* hidden_grad;
  const float* gates;
  const float* from_hidden;
  const float* previous_states;
  float*
      state_grad;  // Comes in from the next step, and goes out to the previous one without the gates' share
  T* from_input_grad;
  T* from_hidden_grad;
  int64_t hidden_stride;
  int units;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t n = units;
    const int64_t at = row * n;
    const float* g = gates + 3 * at;
    float* ds = state_grad + at;
    T* dx = from_input_grad + 3 * at;
    T* dh = from_hidden_grad + row * hidden_stride;
    lanes.map(units, ds, [](int, float later, float now) { return later + now; }, ds, hidden_grad + at);
    const auto of_candidate = [](int, float d, float update, float fresh) {
      return d * (1 - update) * (1 - fresh * fresh);
    };
    lanes.map(units, dx + 2 * n, of_candidate, ds, g + n, g + 2 * n);
    const auto of_update = [](int, float d, float update, float fresh, float old) {
      return d * (old - fresh) * update * (1 - update);
    };
    lanes.map(units, dx + n, of_update, ds, g + n, g + 2 * n, previous_states + at);
    const auto of_reset = [](int, float d, float reset, float h) { return d * h * reset * (1 - reset); };
    lanes.map(units, dx, of_reset, dx + 2 * n, g, from_hidden + row * hidden_stride + 2 * n);
    const auto same = Same();
    const auto product = [](int, float d, float gate) { return d * gate; };
    lanes.map(units, dh, same, dx);
    lanes.map(units, dh + n, same, dx + n);
    lanes.map(units, dh + 2 * n, product, dx + 2 * n, g);
    lanes.map(units, ds, product, ds, g + n);
  }
};

}  // namespace qestrel::rows
