#pragma once

#include "trainer/kernels/rows/scalar.h"

namespace qestrel::rows {

// One time step of an LSTM; a row is a sentence. The gates are input, forget, candidate and output.
template <class T>
struct LstmCell {
  const T* from_input;          // [rows, 4 * units]
  const float* from_hidden;     // [rows, 4 * units]
  const float* previous_cells;  // [rows, units]
  float* gates;                 // [rows, 4 * units], after their activations
  float* cells;
  T* hidden;
  T* next_step_hidden;  // A copy, for the sentences that go on
  int64_t going_on;
  int units;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t n = units;
    const int64_t at = row * n;
    for (int64_t gate = 0; gate < 4; ++gate) {
      const int64_t to = 4 * at + gate * n;
      const float stretch = gate == 2 ? 2 : 1;  // tanh(x) = 2 logistic(2x) - 1
      const auto activate = [=](int, float x, float h) {
        return stretch * logistic(stretch * (x + h)) - (stretch - 1);
      };
      lanes.map(units, gates + to, activate, from_input + to, from_hidden + to);
    }
    const float* g = gates + 4 * at;
    const auto cell = [](int, float in, float forget, float candidate, float c) {
      return forget * c + in * candidate;
    };
    lanes.map(units, cells + at, cell, g, g + n, g + 2 * n, previous_cells + at);
    const auto output = [](int, float out, float c) { return out * hyperbolic_tangent(c); };
    lanes.map(units, hidden + at, output, g + 3 * n, cells + at);
    if (row < going_on) lanes.map(units, next_step_hidden + at, Same(), hidden + at);
  }
};

template <class T>
struct LstmCellBackward {
  const T* hidden_grad;
  const float* from_next_step;  // The gradient of hidden through the next step's gates
  const float* gates;
  const float* cells;
  const float* previous_cells;
  float* cell_grad;  // Comes in for these cells, and goes out for the previous ones
  T* gate_grad;
  int units;

  template <class Lanes>
  QESTREL_HOST_DEVICE void operator()(Lanes lanes, int64_t row) const {
    const int64_t n = units;
    const int64_t at = row * n;
    const float* g = gates + 4 * at;
    T* dg = gate_grad + 4 * at;
    float* dc = cell_grad + at;
    const auto of_output = [](int, float dh, float dnext, float out, float c) {
      return (dh + dnext) * hyperbolic_tangent(c) * out * (1 - out);
    };
    lanes.map(units, dg + 3 * n, of_output, hidden_grad + at, from_next_step + at, g + 3 * n, cells + at);
    const auto of_cell = [](int, float dh, float dnext, float out, float c, float later) {
      const float squashed = hyperbolic_tangent(c);
      return later + (dh + dnext) * out * (1 - squashed * squashed);
    };
    lanes.map(units, dc, of_cell, hidden_grad + at, from_next_step + at, g + 3 * n, cells + at, dc);
    const auto of_gate = [](int, float d, float gate, float gated) { return d * gated * gate * (1 - gate); };
    lanes.map(units, dg, of_gate, dc, g, g + 2 * n);
    lanes.map(units, dg + n, of_gate, dc, g + n, previous_cells + at);
    const auto of_candidate = [](int, float d, float in, float candidate) {
      return d * in * (1 - candidate * candidate);
    };
    lanes.map(units, dg + 2 * n, of_candidate, dc, g, g + 2 * n);
    lanes.map(units, dc, [](int, float d, float forget) { return d * forget; }, dc, g + n);
  }
};

}  // namespace qestrel::rows
