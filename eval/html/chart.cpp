#include "eval/html/chart.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace qestrel {
namespace {

constexpr double kLeft = 56;
constexpr double kRight = 440;
constexpr double kTop = 10;
constexpr double kBottom = 270;

// Okabe and Ito's, which differ for the colour-blind too.
const char* colour_of(size_t number) {
  constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                   "#e69f00", "#56b4e9", "#777777"};
  return kColours[number % kColours.size()];
}

// From one round number to another, with ticks in between.
class Axis {
 public:
  Axis(const std::vector<double>& values, double from, double to) : from_(from), to_(to) {
    const auto [low, high] = std::ranges::minmax(values);
    const double rough =
        std::max(high / 6 - low / 6, low == high ? 0.1 : 1e-9 * std::max(std::abs(high), 1.0));
    const double power = std::pow(10, std::floor(std::log10(std::max(rough, 1e-9 * std::abs(high)))));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * power >= rough) step_ = factor * power;
    }
    first_ = std::floor(low / step_ + 1e-9);
    steps_ = int(std::clamp(std::ceil(high / step_ - 1e-9) - first_, 1.0, 20.0));
  }

  int steps() const { return steps_; }
  double tick(int number) const { return (first_ + number) * step_; }
  double place(double value) const { return std::lerp(from_, to_, (value / step_ - first_) / steps_); }

 private:
  double from_;
  double to_;
  double step_ = 1;
  double first_ = 0;
  int steps_ = 1;
};

Html grid(const Chart& chart, const Axis& x, const Axis& y) {
  Html svg;
  for (int i = 0; i <= x.steps(); ++i) {
    svg += Html(R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}">{4:g}</text>)",
                x.place(x.tick(i)), kTop, kBottom, kBottom + 16, x.tick(i));
  }
  for (int i = 0; i <= y.steps(); ++i) {
    svg += Html(
        R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text class="y" x="{3}" y="{0:.1f}" dy="4">{4:g}</text>)",
        y.place(y.tick(i)), kLeft, kRight, kLeft - 6, y.tick(i));
  }
  if (chart.scatter)
    svg += Html(R"(<path class="diagonal" d="M{} {}L{} {}"/>)", kLeft, kBottom, kRight, kTop);
  svg += Html(R"(<text x="{}" y="{}">{}</text>)", (kLeft + kRight) / 2, kBottom + 34, chart.x_name);
  svg += Html(R"svg(<text transform="translate(12 {}) rotate(-90)">{}</text>)svg", (kTop + kBottom) / 2,
              chart.y_name);
  return svg;
}

// However many points there are, the page stays small.
Html marks(const Series& series, bool scatter, const Axis& x, const Axis& y) {
  const size_t most = scatter ? 3000 : 400;
  Html line;
  Html dots;
  for (size_t i = 0; i < series.points.size(); i += (series.points.size() + most - 1) / most) {
    const Html place("{:.1f} {:.1f}", x.place(series.points[i].x), y.place(series.points[i].y));
    line += Html("{} ", place);
    if (scatter || series.points.size() <= 20) dots += Html(R"(<path d="M{}h0"/>)", place);
  }
  Html svg(R"(<g stroke="{}" class="{}">{})", colour_of(series.colour), scatter ? "cloud" : "dots", dots);
  svg += scatter ? Html("</g>") : Html(R"(<polyline points="{}"/></g>)", line);
  return svg;
}

}  // namespace

Html swatch(size_t colour) { return Html(R"(<i style="background:{}"></i>)", colour_of(colour)); }

Html draw(const Chart& chart) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : chart.series) {
    for (const auto [x, y] : series.points) {
      xs.push_back(x);
      (chart.scatter ? xs : ys).push_back(y);
    }
  }
  if (xs.empty()) return {};
  const Axis x(xs, kLeft, kRight);
  const Axis y(chart.scatter ? xs : ys, kBottom, kTop);
  Html svg = grid(chart, x, y);
  Html legend;
  for (const Series& series : chart.series) {
    svg += marks(series, chart.scatter, x, y);
    if (!series.name.empty()) legend += Html("<span>{}{}</span> ", swatch(series.colour), series.name);
  }
  return Html(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 460 312" role="img" aria-label="{0}">{1}</svg><p>{2}</p></figure>)",
      chart.title, svg, legend);
}

}  // namespace qestrel
