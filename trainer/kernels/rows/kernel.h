#pragma once

#include <variant>

#include "trainer/kernels/rows/add_norm.h"
#include "trainer/kernels/rows/additive_attention.h"
#include "trainer/kernels/rows/cached_attention.h"
#include "trainer/kernels/rows/column_sums.h"
#include "trainer/kernels/rows/gelu.h"
#include "trainer/kernels/rows/gru_cell.h"
#include "trainer/kernels/rows/lstm_cell.h"
#include "trainer/kernels/rows/quantise.h"
#include "trainer/kernels/rows/relu.h"
#include "trainer/kernels/rows/softmax_loss.h"
#include "trainer/kernels/rows/update.h"

namespace qestrel::rows {

template <template <class> class... Kernels>
using InBothPrecisions = std::variant<Update, SquareSums, Kernels<float>..., Kernels<Bf16>...>;

// Every row kernel. Each back end compiles all of them.
using Kernel =
    InBothPrecisions<AddNorm, AddNormBackward, AdditiveAttention, AdditiveAttentionBackward, CachedAttention,
                     ColumnSums, DropOut, Gelu, GeluBackward, GruCell, GruCellBackward, LstmCell,
                     LstmCellBackward, Quantise, ReluBackward, Rescale, SoftmaxLoss>;

}  // namespace qestrel::rows
