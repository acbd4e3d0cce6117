#pragma once

#include <array>
#include <csignal>

namespace qestrel {

// While this lives, SIGINT, SIGTERM and SIGUSR1 ask for a stop instead of ending the process.
// A second SIGINT ends it.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static bool received();

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGUSR1};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

}  // namespace qestrel
