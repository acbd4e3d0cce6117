#include "cluster/watchdog.h"

#include <fmt/format.h>

#include <utility>

#include "cluster/stop_signals.h"

namespace qestrel {

// It counts its own ticks, not the clock, so a job that is suspended as a whole does not time out.
void Watchdog::start(Report on_timeout, Report on_stop) {
  thread_ = std::jthread(
      [this, on_timeout = std::move(on_timeout), on_stop = std::move(on_stop)](const std::stop_token& stop) {
        constexpr int kTicksASecond = 20;
        for (bool told = false; !stop.stop_requested();) {
          std::this_thread::sleep_for(std::chrono::milliseconds(1000 / kTicksASecond));
          const int64_t limit = limit_;
          const int64_t idle = idle_ticks_++;
          if (limit > 0 && idle > limit * kTicksASecond) {
            on_timeout(fmt::format("timed out after {} s (--timeout), {}", limit, situation()));
          }
          if (idle > 0 && step_ > 0 && StopSignals::received() && !std::exchange(told, true))
            on_stop("told to stop while " + situation());
        }
      });
}

void Watchdog::waiting_for(const char* what) {
  what_ = what;
  idle_ticks_ = 0;
}

std::string Watchdog::situation() const {
  return fmt::format("waiting for {}{}", what_.load(),
                     step_ > 0 ? fmt::format(" at step {}", step_.load()) : "");
}

}  // namespace qestrel
