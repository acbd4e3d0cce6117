#pragma once

#include <mutex>

#include "trainer/kernels/backend.h"

namespace qestrel::cpu {

// As Backend::matmul.
void matmul(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b, const Epilogue& epilogue);

// The same for fp32 tensors, by way of 16-bit integers. See int16.h
void matmul_in_int16(const at::Tensor& out, const at::Tensor& a, const at::Tensor& b,
                     const Epilogue& epilogue);

// A weight matrix that no longer changes. Its first product rounds it, and lays it out for all the others.
// In int8 each of its rows has a scale of its own, and so has each row of x. No result depends on the batch.
class FixedMatrix {
 public:
  // weight: [out, in], fp32
  FixedMatrix(at::Tensor weight, bool int8, bool int16 = false)
      : weight_(std::move(weight)), int8_(int8), int16_(int16 && !int8) {}

  // out = x weight^T. Both are contiguous, and x has the same type in every call. It never accumulates.
  // Threads may share the matrix.
  void multiply(const at::Tensor& out, const at::Tensor& x, const Epilogue& epilogue);

  // While this is set, the first x is taken as typical. A pretrained encoder has a few columns that are large
  // for every token and would leave the rest few of the 8 bits. Part of their size moves into the weights.
  bool calibrating = false;

 private:
  void prepare(const at::Tensor& x);
  void multiply_in_int16(const at::Tensor& out, const at::Tensor& x, const Epilogue& epilogue);

  at::Tensor weight_;
  bool int8_;
  bool int16_;
  std::once_flag prepared_;
  at::Tensor packed_;
  at::Tensor scales_;
  at::Tensor input_factors_;
};

}  // namespace qestrel::cpu
