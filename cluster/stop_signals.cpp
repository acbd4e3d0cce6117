#include "cluster/stop_signals.h"

#include <atomic>

namespace qestrel {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

StopSignals::StopSignals() {
  for (size_t i = 0; i < kSignals.size(); ++i) {
    struct sigaction action{};
    action.sa_handler = [](int) { stop_requested = true; };
    action.sa_flags = int(SA_RESTART | (kSignals[i] == SIGINT ? SA_RESETHAND : 0));
    sigaction(kSignals[i], &action, &previous_[i]);
  }
}

StopSignals::~StopSignals() {
  // Once a stop is under way the handlers stay, so that a late signal cannot spoil the exit status.
  if (stop_requested) return;
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

bool StopSignals::received() { return stop_requested; }

}  // namespace qestrel
