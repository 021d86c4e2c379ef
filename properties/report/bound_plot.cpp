#include "properties/report/bound_plot.hpp"

namespace assay::properties {
namespace {

constexpr int left = 130;
constexpr int top = 26;
constexpr int bin_width = 56;
constexpr int row_height = 24;
constexpr int beyond = 10;

void add_label(Element plot, double x, int y, const char* anchor, const std::string& text) {
  plot.add("text", text).with("x", x).with("y", y).with("text-anchor", anchor);
}

void add_row(Element plot, int base, const std::string& op, const BoundUse& use) {
  add_label(plot, left - 8, base - 4, "end", op);
  const auto tallest = static_cast<double>(*std::max_element(use.cases.begin(), use.cases.end()));
  for (int bin = 0; bin <= beyond; ++bin) {
    if (use.cases[bin] == 0) continue;
    const auto height = std::lround(
        (row_height - 5) * std::log1p(static_cast<double>(use.cases[bin])) / std::log1p(tallest));
    plot.add("rect")
        .with("class", bin == beyond ? "beyond" : "within")
        .with("x", left + bin * bin_width + (bin == beyond ? 8 : 1))
        .with("y", base - height)
        .with("width", bin_width - 2)
        .with("height", height)
        .add("title", fmt::format("{}: {} cases", op, use.cases[bin]));
  }
  plot.add("circle")
      .with("cx", std::lround(left + use.most * beyond * bin_width))
      .with("cy", base - 4)
      .with("r", 4)
      .add("title", fmt::format("{}: at most {:.1f}% of the bound", op, 100 * use.most));
}

}  // namespace

void add_bound_plot(Element parent, const std::map<std::string, BoundUse>& uses) {
  const int bottom = top + row_height * static_cast<int>(uses.size());
  const int width = left + (beyond + 1) * bin_width + 20;
  Element plot = parent.add("svg")
                     .with("viewBox", fmt::format("0 0 {} {}", width, bottom + 6))
                     .with("width", width)
                     .with("role", "img")
                     .with("aria-label", "Error as a share of its bound, by operation");
  for (int bin = 0; bin <= beyond; bin += 2) {
    const int x = left + bin * bin_width;
    plot.add("line").with("x1", x).with("x2", x).with("y1", top - 6).with("y2", bottom);
    add_label(plot, x, top - 12, "middle", fmt::format("{}%", 10 * bin));
  }
  add_label(plot, left + (beyond + 0.8) * bin_width, top - 12, "middle", "beyond");
  int base = top;
  for (const auto& [op, use] : uses) add_row(plot, base += row_height, op, use);
}

}  // namespace assay::properties
