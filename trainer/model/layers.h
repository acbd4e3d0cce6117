#pragma once

#include <string>

#include "trainer/data/batch.h"
#include "trainer/kernels/add_norm.h"
#include "trainer/kernels/linear.h"
#include "trainer/model/parameters.h"

namespace qestrel {

// Where a layer declares its parameters, and under which name.
struct Scope {
  Parameters& parameters;
  std::string name;

  Scope operator/(const std::string& part) const { return {parameters, name + '.' + part}; }
  Parameter& declare(const std::string& part, std::vector<int64_t> shape, Start start) const {
    return parameters.declare(name + '.' + part, std::move(shape), start);
  }
};

// The scope of the weights that fine-tuning takes over from pretraining.
constexpr const char* kPredictorScope = "predictor";

// Uniform within 1 over the root of the number of inputs, as in PyTorch.
Start for_inputs(int64_t in);

class Linear {
 public:
  Linear(const Scope& scope, int64_t in, int64_t out);

  at::Tensor operator()(const at::Tensor& x,
                        Activation activation = Activation::kNone) const;  // [tokens, in]

 private:
  Parameter& weight_;
  Parameter& bias_;
};

// Ends a sublayer: adds its output to the residual stream, with dropout, and normalises the sum.
class AddNorm {
 public:
  AddNorm(const Scope& scope, int64_t dim, float epsilon);

  Stream operator()(const Stream& stream, const at::Tensor& branch, const Side& side, const Step& step) const;

 private:
  Parameter& gain_;
  Parameter& bias_;
  uint32_t site_;
  float epsilon_;
};

// One number for each row, in fp32 whatever the precision: a score in bf16 would have three digits.
class Readout {
 public:
  Readout(const Scope& scope, int64_t in);

  at::Tensor operator()(const at::Tensor& x) const;  // [rows, in] to [rows]

 private:
  Parameter& weight_;
  Parameter& bias_;
};

class BiLstm {
 public:
  BiLstm(const Scope& scope, int64_t in, int64_t units);

  at::Tensor operator()(const at::Tensor& x, const Side& side) const;  // [tokens, in] to [tokens, 2 * units]

 private:
  struct Reader {
    Reader(const Scope& scope, int64_t in, int64_t units);
    at::Tensor read(const at::Tensor& x, const Permutation& order,
                    const std::vector<int64_t>& step_sizes) const;

    Linear input;
    Parameter& recurrent;
  };

  Reader forward_;
  Reader backward_;
};

// states: [tokens, width]. Returns each sentence's mean in fp32.
at::Tensor sentence_means(const at::Tensor& states, const Side& side);

}  // namespace qestrel
