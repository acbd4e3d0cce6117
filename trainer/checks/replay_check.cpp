#include "trainer/checks/replay_check.h"

#include "support/hash.h"
#include "trainer/loop/replayer.h"
#include "trainer/model/bidirectional.h"

namespace qestrel {
namespace {

constexpr int64_t kPieces = 50;

// The batches differ in their pieces, lengths and number of pairs, but are rounded to one shape.
std::vector<Pair> batch_number(uint64_t number) {
  std::vector<Pair> pairs(2 + number % 3);
  for (uint64_t key = number; Pair& pair : pairs) {
    for (Pieces* side : {&pair.source, &pair.target}) {
      side->resize(1 + (key = mix(key, 1)) % 6);
      for (int32_t& piece : *side) piece = int32_t((key = mix(key, 1)) % kPieces);
    }
  }
  return pairs;
}

}  // namespace

void check_replay(Trial& trial) {
  BidirectionalPretraining model(
      {.sizes = {.dim = 64, .ff = 96, .heads = 2, .layers = 1}, .vocabulary_size = kPieces}, trial.compute());
  model.parameters().randomise(1);
  model.parameters().allocate_gradients();
  const at::Tensor& grads = model.parameters().grads();
  Replayer replayer(model, "on", 1);
  for (uint32_t number = 0; number < 6; ++number) {
    const std::vector<Pair> pairs = batch_number(number);
    const Step step =
        make_step({.term_scale = {1, float(number)}, .dropout_key = number}, 0.1F, model.device());
    at::Tensor expected_sums;
    backward_after(model.losses({pairs}, step), [&](const at::Tensor& sums) { expected_sums = sums; });
    const at::Tensor expected_grads = grads.clone();
    grads.zero_();
    replayer.run({pairs}, step, [&](const at::Tensor& sums) { trial.compare(sums, expected_sums); });
    trial.compare(grads, expected_grads);
    grads.zero_();
  }
  if (replayer.replays() == 0) throw std::logic_error("the check of replays replayed nothing");
}

}  // namespace qestrel
