#pragma once

#include <variant>

#include "trainer/kernels/rows/adam.h"
#include "trainer/kernels/rows/add_norm.h"
#include "trainer/kernels/rows/column_sums.h"
#include "trainer/kernels/rows/lstm_cell.h"
#include "trainer/kernels/rows/relu.h"
#include "trainer/kernels/rows/softmax_loss.h"

namespace qestrel::rows {

template <template <class> class... Kernels>
using InBothPrecisions = std::variant<Adam, SquareSums, Kernels<float>..., Kernels<Bf16>...>;

// Every row kernel. Each back end compiles all of them.
using Kernel = InBothPrecisions<AddNorm, AddNormBackward, ColumnSums, LstmCell, LstmCellBackward,
                                ReluBackward, SoftmaxLoss>;

}  // namespace qestrel::rows
