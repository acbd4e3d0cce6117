#include "trainer/loop/train.h"

#include <array>

#include "cluster/stop_signals.h"
#include "support/text.h"
#include "trainer/loop/checkpoints.h"
#include "trainer/loop/journal.h"

namespace qestrel {
namespace {

constexpr double kSaveSeconds = 300;

// The number of steps is not among these, so a run can be made longer. Nor are ranks, threads or the device.
Json settings_of(const Training& training, const TrainOptions& options, const Compute& compute) {
  Json settings = training.settings;
  settings.update({{"--batch-tokens", options.batch_tokens},
                   {"--rate", options.rate},
                   {"--warmup", options.warmup},
                   {"--schedule", options.schedule},
                   {"--dropout", options.dropout},
                   {"--seed", options.seed},
                   {"--precision", compute.precision()}});
  return settings;
}

bool is_multiple(int64_t step, int64_t interval) { return interval > 0 && step % interval == 0; }

class Loop {
 public:
  Loop(const Training& training, const TrainOptions& options, const World& world, const RunFolder& run,
       BatchPlan& plan, int64_t steps)
      : training_(training), options_(options), world_(world), run_(run), plan_(plan), steps_(steps) {}

  void run() {
    start();
    Journal journal(run_, state_, steps_, plan_.steps_per_epoch(), world_.is_root());
    const int64_t validate_every =
        options_.validate_every > 0 ? options_.validate_every : plan_.steps_per_epoch();
    Stopwatch since_save;
    for (int64_t step = state_.step + 1; step <= steps_; ++step) {
      journal.begin_step();
      journal.add(updater_.update(plan_.batch(step), step));

      const bool last = step == steps_;
      const auto [stop, save_is_due] = agree(StopSignals::received(), since_save.seconds() > kSaveSeconds);
      const bool validate = training_.validate && (last || is_multiple(step, validate_every));
      const bool log = last || validate || is_multiple(step, options_.log_every);
      const bool save = options_.save_every > 0 ? is_multiple(step, options_.save_every) : save_is_due;
      if (log || save || stop) journal.settle();
      if (log) journal.write_line(validate ? validated() : Json());
      if (last || stop || (save && !journal.last_step_was_skipped())) {
        journal.sync();
        checkpoints_.save(state_);
        since_save = {};
      }
      if (stop && !last) {
        throw Interrupted(
            fmt::format("stopped at step {} with a checkpoint; give the same command to go on", step));
      }
    }
    finish();
  }

 private:
  Parameters& parameters() const { return training_.model.parameters(); }

  Checkpoints::Buffers buffers() const {
    Checkpoints::Buffers buffers = updater_.optimiser().state();
    buffers["weights"] = parameters().values();
    if (best_.defined()) buffers["best_weights"] = best_;
    return buffers;
  }

  void start() {
    state_ = checkpoints_.restore();
    if (state_.step > 0) {
      parameters().assign(parameters().values());
      world_.tell(fmt::format("Resuming from the checkpoint of step {}.", with_commas(state_.step)));
    } else {
      training_.initialise();
    }
  }

  // Signals reach the ranks at different moments, and their clocks differ, but all must act at the same step.
  std::array<bool, 2> agree(bool stop, bool save) const {
    std::array votes = {double(stop), double(save)};
    world_.sum(votes);
    return {votes[0] > 0, votes[1] > 0};
  }

  Json validated() {
    const Validation validation = training_.validate();
    if (training_.keep_best && (state_.best_step == 0 || validation.merit > state_.best_merit)) {
      state_.best_step = state_.step;
      state_.best_merit = validation.merit;
      best_.copy_(parameters().values());
    }
    return validation.figures;
  }

  void finish() {
    if (state_.best_step > 0) parameters().assign(best_);
    world_.on_root([&] { training_.model.save(run_.model(), training_.vocabulary, steps_); });
    const std::string which =
        state_.best_step > 0 ? fmt::format(", from step {}, the best on dev", state_.best_step) : "";
    world_.tell(fmt::format("Wrote {}{}. Training took {}.", run_.model().string(), which,
                            clock_time(state_.seconds)));
  }

  const Training& training_;
  const TrainOptions& options_;
  const World& world_;
  const RunFolder& run_;
  BatchPlan& plan_;
  int64_t steps_;
  Updater updater_{training_.model, options_, steps_, world_};
  at::Tensor best_ = training_.keep_best ? parameters().zeros().cpu() : at::Tensor();
  Checkpoints checkpoints_{run_, parameters(), buffers(), world_};
  RunState state_;
};

}  // namespace

Compute open_compute_for_run(const TrainOptions& options, const World& world) {
  ComputeOptions wanted = options.compute;
  world.on_root([&] {
    if (const RunFolder run(options.out); wanted.precision == "auto" && run.exists()) {
      wanted.precision = run.read().value(Json::json_pointer("/settings/--precision"), wanted.precision);
    }
  });
  world.broadcast(wanted.precision);
  return open_compute(wanted, world);
}

void train(const Training& training, const TrainOptions& options, const Compute& compute,
           const World& world) {
  BatchPlan plan(training.pairs, options.batch_tokens, options.seed);
  const int64_t steps = options.steps > 0 ? options.steps : options.epochs * plan.steps_per_epoch();
  plan.batch(1);  // Data that is damaged from its start is refused before there is a run folder

  const StopSignals signals;
  RunFolder run(options.out);
  std::string finished;
  world.on_root([&] {
    run.claim(settings_of(training, options, compute), steps);
    if (run.finished_steps() == steps)
      finished = fmt::format("{} has finished already.", run.path().string());
  });
  world.broadcast(finished);
  if (!finished.empty()) return world.tell(finished);

  world.tell(fmt::format("Training {} parameters for {} steps ({} an epoch) on {}.",
                         with_commas(training.model.parameters().count()), with_commas(steps),
                         with_commas(plan.steps_per_epoch()), compute.description(world)));
  Loop(training, options, world, run, plan, steps).run();
}

}  // namespace qestrel
