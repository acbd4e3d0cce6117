#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace qestrel {

// Writes a line for the user to standard error, in place of a progress bar if one is showing.
void tell(std::string_view message);

// On a terminal, shows a line until the next one or a message replaces it.
void show_status(std::string_view line);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// A bar with the time left. It draws only if standard error is a terminal.
class ProgressBar {
 public:
  ProgressBar(int64_t done, int64_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  static bool visible();

  void draw(int64_t done, std::string_view detail);
  double seconds_left(int64_t done) const;

 private:
  int64_t first_;
  int64_t total_;
  Stopwatch watch_;
  double drawn_at_ = -1;
};

}  // namespace qestrel
