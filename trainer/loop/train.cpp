#include "trainer/loop/train.h"

#include <array>
#include <cmath>

#include "cluster/stop_signals.h"
#include "support/staged.h"
#include "support/text.h"
#include "trainer/checks/kernel_checks.h"
#include "trainer/loop/checkpoints.h"
#include "trainer/loop/journal.h"

namespace qestrel {
namespace {

constexpr double kSaveSeconds = 300;

// The number of steps is not among these, so a run can be made longer. Nor are ranks, threads or the device.
Json settings_of(Json settings, const TrainOptions& options, const std::string& precision) {
  settings.update({{"--batch-tokens", options.batch_tokens},
                   {"--rate", options.rate},
                   {"--warmup", options.warmup},
                   {"--schedule", options.schedule},
                   {"--dropout", options.dropout},
                   {"--seed", options.seed},
                   {"--optimiser", options.optimiser},
                   {"--precision", precision}});
  return settings;
}

int64_t steps_of(const TrainOptions& options, int64_t steps_per_epoch) {
  return options.steps > 0 ? options.steps : options.epochs * steps_per_epoch;
}

std::string precision_of(const TrainOptions& options) {
  const RunFolder run(options.out);
  const std::string& given = options.compute.precision;
  return given == "auto" && run.exists() ? run.record().settings.value("--precision", given) : given;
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
    for (int64_t step = state_.step + 1; step <= steps_; ++step) {
      world_.watchdog().set_step(step);
      world_.watchdog().waiting_for("a batch to be read");
      journal.begin_step();
      journal.add(updater_.update(plan_.batch(step), step));

      const bool last = step == steps_;
      const auto [stop, save_is_due] = agree_on_saving();
      const bool validate = training_.validate && (last || is_multiple(step, validate_every));
      const bool log = last || validate || is_multiple(step, options_.log_every);
      const bool save = options_.save_every > 0 ? is_multiple(step, options_.save_every) : save_is_due;
      if (log || save || stop) journal.settle();
      if (log) journal.write_line(validate ? validated() : Json());
      if (last || stop) {
        checkpoints_.save(state_);
      } else if ((save || step == state_.best_step) && !journal.last_step_was_skipped()) {
        checkpoints_.start_saving(state_);
        since_save_ = {};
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
    if (best_.defined()) buffers["best_weights"] = best_;
    return buffers;
  }

  void start() {
    state_ = checkpoints_.restore();
    if (state_.step > 0) {
      world_.tell(fmt::format("Resuming from the checkpoint of step {}.", with_commas(state_.step)));
    }
  }

  // Signals reach the ranks at different moments, and their clocks differ, but all must act at the same step.
  // Returns whether to stop, and whether it is time to save.
  std::array<bool, 2> agree_on_saving() {
    const bool due = world_.is_root() && since_save_.seconds() > kSaveSeconds && !checkpoints_.is_saving();
    std::array votes = {double(StopSignals::received()), double(due),
                        double(checkpoints_.saving_has_ended())};
    world_.watchdog().waiting_for("the other ranks to end the step");
    world_.sum(votes);
    if (votes[2] > 0) checkpoints_.wait();
    return {votes[0] > 0, votes[1] > 0};
  }

  Json validated() {
    const Validation validation = training_.validate();
    if (std::isfinite(validation.merit) && (state_.best_step == 0 || validation.merit > state_.best_merit)) {
      state_.best_step = state_.step;
      state_.best_merit = validation.merit;
      if (best_.defined()) best_.copy_(parameters().values().slice(0, -best_.numel()));
    }
    return validation.figures;
  }

  void finish() {
    const bool chosen = best_.defined() && state_.best_step > 0;
    if (chosen) parameters().assign(best_);
    const auto add_files = training_.conclude ? training_.conclude() : nullptr;
    world_.watchdog().waiting_for("the model to be written");
    world_.on_root([&] {
      Staged staged(run_.model());
      training_.model.write(staged.make_folder(), parameters().values(), training_.belongings, steps_);
      if (add_files) add_files(staged.path());
      staged.commit();
    });
    const std::string which = chosen ? fmt::format(", from step {}, the best on dev", state_.best_step) : "";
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
  Checkpoints checkpoints_{run_, training_.model, training_.belongings, buffers(), world_};
  Stopwatch since_save_;
  RunState state_;
};

}  // namespace

Compute open_compute_for_run(const TrainOptions& options, const World& world) {
  ComputeOptions wanted = options.compute;
  world.on_root([&] { wanted.precision = precision_of(options); });
  world.broadcast(wanted.precision);
  return open_compute(wanted, world);
}

bool has_finished(const TrainOptions& options, const Json& settings) {
  const RunFolder run(options.out);
  if (!run.exists()) require_unused(options.out, "a run");
  return run.exists() && run.has_finished(settings_of(settings, options, precision_of(options)),
                                          steps_of(options, run.record().steps_per_epoch));
}

void train(const Training& training, const TrainOptions& options, const Compute& compute,
           const World& world) {
  BatchPlan plan(training.pairs, options.batch_tokens, options.seed);
  const int64_t steps = steps_of(options, plan.steps_per_epoch());
  plan.batch(1);  // Data that is damaged from its start is refused before there is a run folder

  if (compute.device.is_cuda()) require_right(kernel_checks(), compute);

  const StopSignals signals;
  RunFolder run(options.out);
  std::string finished;
  world.on_root([&] {
    if (run.claim(
            {settings_of(training.settings, options, compute.precision()), steps, plan.steps_per_epoch()}))
      return;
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
