#include "trainer/loop/replayer.h"

#include <ATen/ops/stack.h>

#include "support/progress.h"

namespace qestrel {
namespace {

constexpr int kLaunchedPasses = 2;  // One lets the libraries set themselves up, and the next is timed

}  // namespace

void backward_after(const std::vector<Loss>& losses, const OnSums& on_sums) {
  Tensors sums;
  for (const Loss& loss : losses) sums.push_back(loss.sum);
  on_sums(at::stack(sums));
  backward(losses);
}

void Replayer::run(const Slice& pass, const Step& step, const OnSums& on_sums) {
  constexpr size_t kMostShapes = 64;
  const Batch batch = model_.batch_of(pass, Rounding::kCoarse);
  const auto& [source, target] = batch;
  const std::array key = {source.pieces.size(0), target.pieces.size(0), std::ssize(source.lengths),
                          source.sentences.longest, target.sentences.longest};
  if (when_ == "off") shapes_.clear();
  if (when_ == "off" || (shapes_.size() >= kMostShapes && !shapes_.contains(key)))
    return backward_after(model_.losses_of(batch, step), on_sums);
  Shape& shape = shapes_[key];
  if (shape.passes < kLaunchedPasses) return launch(shape, batch, step, on_sums);
  replay(shape, batch, step, on_sums);
}

void Replayer::launch(Shape& shape, const Batch& batch, const Step& step, const OnSums& on_sums) {
  ++shape.passes;
  if (!sums_.defined()) {
    step_ = {step.scalars.clone(), step.dropout};
    sums_ = step.scalars.new_empty({std::ssize(model_.terms({}))});
  }
  shape.seconds = seconds_of([&] { backward_after(model_.losses_of(batch, step), on_sums); });
}

void Replayer::replay(Shape& shape, const Batch& batch, const Step& step, const OnSums& on_sums) {
  if (!shape.replay) {
    shape.batch = batch;
    shape.replay = recorder_->record([this, &shape] {
      backward_after(model_.losses_of(shape.batch, step_),
                     [&](const at::Tensor& sums) { sums_.copy_(sums); });
    });
  }
  shape.batch.source.fields.copy_(batch.source.fields);
  shape.batch.target.fields.copy_(batch.target.fields);
  step_.scalars.copy_(step.scalars);
  const double seconds = seconds_of(shape.replay);
  on_sums(sums_);
  ++replays_;
  // The ranks' sum starts only after a replay, where it could have hidden behind half of the launches.
  const double to_beat = (ranks_ > 1 ? 0.5 : 0.9) * shape.seconds;
  // The first replay of a graph also loads it onto the device.
  if (when_ == "auto" && ++shape.passes > kLaunchedPasses + 1) when_ = seconds < to_beat ? "on" : "off";
}

// It waits for the device only until the choice is made.
double Replayer::seconds_of(const std::function<void()>& work) const {
  const auto wait = [&] {
    if (when_ == "auto") static_cast<void>(sums_.cpu());
  };
  wait();
  const Stopwatch watch;
  work();
  wait();
  return watch.seconds();
}

}  // namespace qestrel
