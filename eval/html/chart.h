#pragma once

#include <vector>

#include "eval/html/markup.h"

namespace qestrel {

struct Series {
  struct Point {
    double x;
    double y;
  };

  std::string name;
  size_t colour = 0;
  std::vector<Point> points;
};

struct Chart {
  std::string title;
  std::string x_name;
  std::string y_name;
  std::vector<Series> series;
  bool scatter = false;  // Dots on equal axes with their diagonal, in place of lines
};

// A figure with inline SVG; nothing if there are no points.
Html draw(const Chart& chart);

// A small square in a series's colour.
Html swatch(size_t colour);

}  // namespace qestrel
