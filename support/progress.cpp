#include "support/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "support/text.h"

namespace qestrel {
namespace {

constexpr const char* kClearLine = "\r\033[K";

// A message that cannot be shown, say on a full disk, is no reason to end a run.
void show(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void tell(std::string_view message) {
  show(fmt::format("{}{}\n", ProgressBar::visible() ? kClearLine : "", message));
}

void show_status(std::string_view line) {
  if (!ProgressBar::visible()) return;
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  show(fmt::format("{}{}", kClearLine, line.substr(0, window.ws_col > 0 ? window.ws_col - 1 : line.size())));
}

ProgressBar::ProgressBar(int64_t done, int64_t total) : first_(done), total_(total) {}

ProgressBar::~ProgressBar() {
  if (drawn_at_ >= 0) std::fputs(kClearLine, stderr);
}

bool ProgressBar::visible() { return isatty(STDERR_FILENO) != 0; }

void ProgressBar::draw(int64_t done, std::string_view detail) {
  if (watch_.seconds() - drawn_at_ < 0.2 || !visible()) return;
  drawn_at_ = watch_.seconds();
  constexpr int64_t kWidth = 20;
  const int64_t filled = kWidth * done / total_;
  show_status(fmt::format("[{:#<{}}{:.<{}}] {}/{}  {} left  {}", "", filled, "", kWidth - filled,
                          with_commas(done), with_commas(total_), clock_time(seconds_left(done)), detail));
}

double ProgressBar::seconds_left(int64_t done) const {
  return watch_.seconds() * double(total_ - done) / double(std::max<int64_t>(done - first_, 1));
}

}  // namespace qestrel
