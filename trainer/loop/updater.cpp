#include "trainer/loop/updater.h"

#include <ATen/ops/cat.h>

#include <cmath>

#include "support/hash.h"

namespace qestrel {
namespace {

double learning_rate(const TrainOptions& options, int64_t step, int64_t steps) {
  const auto now = double(step);
  if (options.schedule == "linear") {
    const auto warmup = double(std::clamp<int64_t>(options.warmup, 1, std::max<int64_t>(steps / 2, 1)));
    return options.rate * std::min(now / warmup, (double(steps) + 1 - now) / (double(steps) + 1 - warmup));
  }
  const auto warmup = double(std::max<int64_t>(options.warmup, 1));
  return options.rate * std::min(now / warmup, options.schedule == "constant" ? 1 : std::sqrt(warmup / now));
}

}  // namespace

Updater::Updater(Model& model, const TrainOptions& options, int64_t steps, const World& world)
    : model_(model),
      options_(options),
      steps_(steps),
      world_(world),
      pass_tokens_(options.pass_tokens > 0 ? options.pass_tokens : model.pass_tokens()),
      optimiser_(model.parameters(), options.optimiser) {
  const auto* repeatable = dynamic_cast<const RepeatableModel*>(&model);
  if (repeatable != nullptr && (model.device().is_cuda() || options.graphs == "on"))
    replayer_.emplace(*repeatable, options.graphs, world.size());
  if (!world.launched()) return;
  buckets_.emplace(model.parameters(),
                   backend_for(model.device()).collectives(world, options.compute.collectives),
                   (model.device().is_cuda() ? 32 : 4) << 20);
}

Outcome Updater::update(std::span<const Pair> batch, int64_t step_number) {
  Outcome outcome = {model_.terms(batch), count_tokens(batch), learning_rate(options_, step_number, steps_)};
  rows::StepScalars scalars = {.dropout_key = uint32_t(mix(~uint64_t(options_.seed), step_number)),
                               .rate = float(outcome.rate)};
  for (size_t i = 0; i < outcome.terms.size(); ++i) {
    scalars.term_scale[i] = float(outcome.terms[i].weight / std::max(outcome.terms[i].count, 1.0));
  }
  Optimiser::prepare(scalars, step_number);
  const Step step = make_step(scalars, float(options_.dropout), model_.device());

  const at::Tensor sums = step.scalars.new_zeros({std::ssize(outcome.terms)});
  const auto passes = passes_of_rank(batch, world_.rank(), world_.size(), pass_tokens_);
  for (const Slice& pass : passes) {
    world_.watchdog().waiting_for("a forward and backward pass");
    const auto add = [&](const at::Tensor& of_pass) {
      sums.add_(of_pass);
      if (buckets_ && &pass == &passes.back()) buckets_->begin(sums);
    };
    if (replayer_ && replayer_->suits(pass)) {
      replayer_->run(pass, step, add);
    } else {
      backward_after(model_.losses(pass, step), add);
    }
  }
  world_.watchdog().waiting_for("the other ranks' gradients");
  if (buckets_) buckets_->finish();
  outcome.results = at::cat({sums, optimiser_.update(step).view({1})});
  return outcome;
}

}  // namespace qestrel
