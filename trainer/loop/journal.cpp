#include "trainer/loop/journal.h"

#include <cmath>

#include "support/text.h"

namespace qestrel {
namespace {

constexpr int kMostSkipped = 10;

// A GPU may run this many steps ahead of the accounts. On a CPU there is nothing to wait for.
size_t most_waiting(const Outcome& outcome) { return outcome.results.is_cpu() ? 1 : 20; }

}  // namespace

Journal::Journal(const RunFolder& run, RunState& state, int64_t steps, int64_t steps_per_epoch, bool is_root)
    : state_(state),
      steps_(steps),
      steps_per_epoch_(steps_per_epoch),
      bar_(state.step, steps),
      logged_tokens_(state.tokens),
      logged_seconds_(state.seconds) {
  if (!is_root) return;
  log_ = File::append(run.log());
  state_.log_bytes = std::min(state_.log_bytes, int64_t(fs::file_size(run.log())));
  fs::resize_file(run.log(), state_.log_bytes);
  events_.emplace(run.path(), run.record().starts, state_.step + 1);
}

void Journal::begin_step() {
  if (!clock_) clock_.emplace();
}

void Journal::add(Outcome outcome) {
  waiting_.push_back(std::move(outcome));
  if (waiting_.size() >= most_waiting(waiting_.back())) settle();
}

void Journal::settle() {
  for (const Outcome& outcome : waiting_) enter(outcome, ++state_.step);
  waiting_.clear();
  if (clock_) state_.seconds += clock_->seconds();
  clock_.reset();
  const auto loss = state_.unlogged.find("loss");
  if (log_ && loss != state_.unlogged.end())
    bar_.draw(state_.step, fmt::format("loss {:.4f}", loss->second.sum / loss->second.count));
}

void Journal::enter(const Outcome& outcome, int64_t step) {
  const at::Tensor host = outcome.results.cpu();
  const std::span results(host.data_ptr<float>(), host.numel());
  state_.tokens += outcome.tokens;
  rate_ = outcome.rate;
  norm_ = results.back();
  skipped_ = std::isfinite(norm_) ? 0 : skipped_ + 1;
  if (skipped_ >= kMostSkipped || (skipped_ > 1 && step == steps_)) {
    throw std::runtime_error(
        fmt::format("the gradient has not been finite since step {}; start again with a lower --rate",
                    step - skipped_ + 1));
  }
  if (skipped_ > 0) {
    if (log_) tell(fmt::format("Step {} made no update: its gradient is not finite.", step));
    return;
  }
  for (size_t i = 0; i < outcome.terms.size(); ++i) {
    RunState::Mean& mean = state_.unlogged[outcome.terms[i].name];
    mean.sum += results[i];
    mean.count += outcome.terms[i].count;
  }
}

void Journal::write_line(const Json& validation) {
  Json figures = {{"loss", nullptr}};
  for (const auto& [name, mean] : state_.unlogged) figures[name] = mean.sum / mean.count;
  figures["norm"] = norm_;
  if (!validation.empty()) figures.update(validation);
  const double epoch = double(state_.step) / double(steps_per_epoch_);
  const double speed = double(state_.tokens - logged_tokens_) / (state_.seconds - logged_seconds_);
  state_.unlogged.clear();
  logged_tokens_ = state_.tokens;
  logged_seconds_ = state_.seconds;
  if (!log_) return;

  Json line = {{"step", state_.step},
               {"epoch", epoch},
               {"tokens", state_.tokens},
               {"seconds", state_.seconds},
               {"rate", rate_}};
  line.update(figures);
  const std::string text = line.dump() + '\n';
  log_->write(text);
  log_->flush();
  state_.log_bytes += std::ssize(text);
  Json scalars = figures;
  scalars.update({{"rate", rate_}, {"tokens_per_second", speed}});
  if (events_) events_->write(state_.step, scalars);

  if (ProgressBar::visible() && validation.empty()) return;
  std::string shown = fmt::format("step {}/{} | epoch {:.2f}", state_.step, steps_, epoch);
  for (const auto& [name, value] : figures.items()) {
    shown += value.is_number() ? fmt::format(" | {} {:.4f}", name, value.get<double>())
                               : fmt::format(" | {} undefined", name);
  }
  tell(fmt::format("{} | rate {:.1e} | {} tokens/s | {} left", shown, rate_, with_commas(std::llround(speed)),
                   clock_time(bar_.seconds_left(state_.step))));
}

}  // namespace qestrel
