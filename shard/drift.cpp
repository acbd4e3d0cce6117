#include "shard/drift.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace qestrel {
namespace {

constexpr int64_t kWindow = 64;
constexpr int64_t kHop = 32;
constexpr int64_t kMaxShift = 50;
constexpr int64_t kReach = 2 * kWindow;  // How far from its window a stretch's end is looked for
constexpr int64_t kMargin = kReach + kMaxShift;
constexpr size_t kMostStretchesShown = 5;

// Real translations have over 0.8, and unrelated lines 0 with a deviation of about 0.15.
constexpr double kInStep = 0.7;
constexpr double kOutOfStep = 0.5;

float log_length(std::string_view text) { return std::log(float(std::min<size_t>(text.size(), 2000) + 10)); }

}  // namespace

void DriftFinder::add(const RawPair& pair) {
  recent_.push_back({log_length(pair.source), log_length(pair.target), pair.line});
  if (recent_.size() < 1 << 14) return;
  examine_until(std::ssize(recent_) - kMargin);
  recent_.erase(recent_.begin(), recent_.begin() + (next_window_ - kMargin));
  next_window_ = kMargin;
}

void DriftFinder::finish() {
  const int64_t size = std::ssize(recent_);
  examine_until(size);
  if (size >= kHop) examine_window(std::max<int64_t>(size - kWindow, 0), size);
  end_unrelated();
  recent_ = {};
}

void DriftFinder::examine_until(int64_t end) {
  for (; next_window_ + kWindow <= end; next_window_ += kHop)
    examine_window(next_window_, next_window_ + kWindow);
}

// Pearson's r of the sources' lengths in [first, end) and those of the targets `shift` lines further down.
double DriftFinder::correlation(int64_t first, int64_t end, int64_t shift) const {
  first = std::max(first, -shift);
  end = std::min(end, std::ssize(recent_) - shift);
  if (end - first < (shift == 0 ? 0 : kWindow * 3 / 4)) return 0;
  double x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  for (int64_t i = first; i < end; ++i) {
    const double source = recent_[i].source;
    const double target = recent_[i + shift].target;
    x += source, y += target, xx += source * source, yy += target * target, xy += source * target;
  }
  const auto n = double(end - first);
  const double spread = (xx - x * x / n) * (yy - y * y / n);
  return spread > 1e-6 ? (xy - x * y / n) / std::sqrt(spread) : 0;
}

void DriftFinder::examine_window(int64_t first, int64_t end) {
  const double in_place = correlation(first, end, 0);
  if (in_place > kOutOfStep) {
    in_step_ = {recent_[first].line, recent_[end - 1].line};
    return end_unrelated();
  }
  double best = in_place;
  double second = in_place;
  int64_t best_shift = 0;
  for (int64_t shift = -kMaxShift; shift <= kMaxShift; ++shift) {
    const double r = shift == 0 ? 0 : correlation(first, end, shift);
    second = std::max(second, std::min(r, best));
    if (r > best) best = r, best_shift = shift;
  }
  // Lengths that repeat in a pattern correlate at many shifts, which proves nothing.
  if (best < kInStep || best - second < 0.3) return note_unrelated(first, end);
  end_unrelated();
  Stretch stretch = extent(first, end, best_shift);
  // In noisy text a shift shows only here and there. It lasts until the sides are seen in step again.
  const auto goes_on = [&](const Stretch& last) {
    return stretch.first_line <= last.last_line + kHop ||
           (last.shift == best_shift && in_step_.first_line < last.last_line);
  };
  // Among short texts a shift may show late, so a little before it, what was not seen in step goes too.
  const int64_t unseen = stretch.first_line - in_step_.last_line;
  const bool is_new = shifted_.empty() || !goes_on(shifted_.back());
  if (is_new && unseen > kWindow && unseen < 8 * kWindow) stretch.first_line = in_step_.last_line + 1;
  while (!shifted_.empty() && goes_on(shifted_.back())) {
    stretch = {std::min(stretch.first_line, shifted_.back().first_line),
               std::max(stretch.last_line, shifted_.back().last_line), shifted_.back().shift};
    shifted_.pop_back();
  }
  shifted_.push_back(stretch);
}

// The run of lines around the window in which the shift fits the lengths better than none, by the most.
DriftFinder::Stretch DriftFinder::extent(int64_t first, int64_t end, int64_t shift) const {
  const int64_t size = std::ssize(recent_);
  double ratio = 0;
  for (int64_t i = first; i < end; ++i)
    ratio += (recent_[i].target - recent_[i].source) / double(end - first);
  const auto misfit = [&](int64_t source, int64_t target) {
    return std::min(std::abs(recent_[target].target - recent_[source].source - ratio), 0.5);
  };
  double best = 0;
  double sum = 0;
  for (int64_t i = std::max<int64_t>(first - kReach, 0), start = i, stop = std::min(end + kReach, size);
       i < stop; ++i) {
    if (sum <= 0) sum = 0, start = i;
    // The factor makes a line that fits neither way count against the run.
    if (i + shift >= 0 && i + shift < size) sum += misfit(i, i) - 1.5 * misfit(i, i + shift);
    if (sum > best) best = sum, first = start, end = i + 1;
  }
  // Those are sources. The targets that belong to them stand beside wrong sources too.
  return {recent_[std::max<int64_t>(first + std::min<int64_t>(shift, 0), 0)].line,
          recent_[std::min(end + std::max<int64_t>(shift, 0), size) - 1].line, shift};
}

void DriftFinder::note_unrelated(int64_t first, int64_t end) {
  // Among lines of about one length, true translations' lengths do not follow their sources' either.
  const auto window = std::span(recent_).subspan(first, end - first);
  const auto varies = [&](float Lengths::* side) {
    const auto [shortest, longest] = std::ranges::minmax(window, {}, side);
    return longest.*side - shortest.*side >= 0.3;
  };
  if (!varies(&Lengths::source) && !varies(&Lengths::target)) return;
  if (unrelated_windows_++ == 0)
    open_unrelated_.first_line = recent_[first == 0 ? 0 : (first + end) / 2].line;
  open_unrelated_.last_line = recent_[end - 1].line;
}

void DriftFinder::end_unrelated() {
  if (unrelated_windows_ * kHop >= 200 && unrelated_.size() < kMostStretchesShown)
    unrelated_.push_back(open_unrelated_);
  unrelated_windows_ = 0;
}

bool DriftFinder::has_drifted(int64_t line) const {
  const auto stretch = std::ranges::lower_bound(shifted_, line, {}, &Stretch::last_line);
  return stretch != shifted_.end() && stretch->first_line <= line;
}

std::vector<std::string> DriftFinder::report() const {
  std::vector<std::string> lines;
  for (const auto& [first, last, shift] :
       std::span(shifted_).first(std::min(shifted_.size(), kMostStretchesShown))) {
    lines.push_back(
        fmt::format("the sides drift out of step at about line {}: translations stand {} {} their sources. "
                    "The pairs up to line "
                    "{} are dropped",
                    first, std::abs(shift), shift > 0 ? "below" : "above", last));
  }
  if (shifted_.size() > kMostStretchesShown)
    lines.push_back(fmt::format("so are {} more such stretches", shifted_.size() - kMostStretchesShown));
  for (const Stretch& stretch : unrelated_) {
    if (has_drifted(stretch.first_line) && has_drifted(stretch.last_line)) continue;
    lines.push_back(
        fmt::format("the sides' lengths stop correlating at about line {}, up to line {}. Those pairs are "
                    "kept, but look at them: "
                    "they may drift far out of step, or be no translations",
                    stretch.first_line, stretch.last_line));
  }
  return lines;
}

}  // namespace qestrel
