#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <string>

namespace qestrel {

namespace cpu {
class FixedMatrix;
}

// One weight tensor, as views into a model's flat buffers. Operations add to `grad` themselves,
// so autograd neither copies nor accumulates a weight's gradient.
struct Parameter {
  std::string name;
  at::Tensor value;    // fp32
  at::Tensor compute;  // `value` in the type that matrix products use
  at::Tensor grad;     // fp32; undefined when the parameter is frozen or the model only scores
  bool int16 = false;  // Its large products are rounded. See cpu/int16.h

  // For a matrix of a model that only scores, on a CPU. `compute` then has its shape and type, but no
  // elements.
  std::shared_ptr<cpu::FixedMatrix> fixed;

  int open_uses = 0;                  // Operations of this forward pass whose backward has yet to run
  std::function<void()> on_complete;  // Called when the last of them has run

  bool trained() const { return grad.defined(); }
};

}  // namespace qestrel
