#include "properties/tools/bench/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace assay::properties {
namespace {

using Index = std::int64_t;
using Extents = std::vector<Index>;

enum class Kind : std::uint8_t { unary, cast, binary, reduction, one_axis };

struct Operation {
  const char* name;
  Kind kind;
};

struct Element {
  const char* name;
  int bytes;
};

constexpr std::array<Operation, 12> operations{{{"copy", Kind::unary},
                                                {"exp", Kind::unary},
                                                {"cast", Kind::cast},
                                                {"add", Kind::binary},
                                                {"mul", Kind::binary},
                                                {"sum", Kind::reduction},
                                                {"mean", Kind::reduction},
                                                {"max", Kind::reduction},
                                                {"var", Kind::reduction},
                                                {"logsumexp", Kind::reduction},
                                                {"argmax", Kind::one_axis},
                                                {"softmax", Kind::one_axis}}};

constexpr std::array<Element, 4> elements{{{"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}}};

// The standard's distributions differ between libraries, and a seed must mean the same everywhere.
class Dice {
 public:
  Dice(std::uint64_t seed, int index) {
    std::seed_seq words{seed & 0xffffffffU, seed >> 32, static_cast<std::uint64_t>(index)};
    bits_.seed(words);
  }

  int below(int count) { return static_cast<int>(bits_() % static_cast<std::uint64_t>(count)); }
  bool percent(int share) { return below(100) < share; }
  double fraction() { return std::ldexp(static_cast<double>(bits_() >> 11), -53); }

 private:
  std::mt19937_64 bits_;
};

// Half the shapes have the round extents of most networks: a power of two, or 3, 5 or 7 times one.
Extents draw_shape(Dice& dice, double count) {
  constexpr std::array ranks{1, 2, 2, 2, 3, 3, 3, 4, 4, 4};
  Extents shape(ranks[dice.below(ranks.size())]);
  const bool is_round = dice.percent(50);
  std::vector<double> weights(shape.size());
  for (double& weight : weights) weight = 0.05 + dice.fraction();
  // The longest axis comes last here, and takes up the others' rounding.
  std::vector<std::size_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t axis) { return weights[axis]; });
  double weight_left = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (const std::size_t axis : order) {
    const double extent = std::max(std::pow(count, weights[axis] / weight_left), 2.0);
    const double unit = is_round ? std::exp2(std::max(std::floor(std::log2(extent)) - 2, 0.0)) : 1;
    shape[axis] = std::llround(extent / unit) * std::llround(unit);
    count /= static_cast<double>(shape[axis]);
    weight_left -= weights[axis];
  }
  return shape;
}

// Dense, with padded rows, or permuted.
std::string draw_strides(Dice& dice, const Extents& shape) {
  const int layout = dice.below(10);
  if (layout < 6 || shape.size() == 1) return "";
  std::vector<std::size_t> fastest_first(shape.size());
  std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
  Index padding = 0;
  if (layout < 8) {
    padding = dice.percent(50) ? 1 + dice.below(3) : 8 - shape.back() % 8;
  } else {
    while (std::is_sorted(fastest_first.rbegin(), fastest_first.rend())) {
      for (std::size_t place = shape.size(); place > 1; --place)
        std::swap(fastest_first[place - 1], fastest_first[dice.below(static_cast<int>(place))]);
    }
  }
  Extents strides(shape.size());
  Index stride = 1;
  for (const std::size_t axis : fastest_first) {
    strides[axis] = stride;
    stride = stride * shape[axis] + std::exchange(padding, 0);
  }
  return fmt::format(" strides={}", fmt::join(strides, ","));
}

std::string draw_broadcast(Dice& dice, Extents shape) {
  if (dice.percent(25)) return "";
  for (Index& extent : shape) {
    if (dice.percent(50)) extent = 1;
  }
  return fmt::format(" b.shape={}", fmt::join(shape, "x"));
}

std::string draw_axes(Dice& dice, int rank, bool only_one) {
  const int first = dice.below(rank);
  Extents axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis == first || (!only_one && dice.percent(50))) axes.push_back(axis);
  }
  return fmt::format(" axes={}", fmt::join(axes, ","));
}

std::string draw_line(Dice& dice, const Survey& survey) {
  const Operation& operation = operations[dice.below(operations.size())];
  const Element& element = elements[dice.percent(10) ? 3 : dice.below(3)];
  const auto least = static_cast<double>(survey.least_bytes);
  const double bytes =
      least * std::pow(static_cast<double>(survey.most_bytes) / least, dice.fraction());
  const Extents shape = draw_shape(dice, bytes / element.bytes);
  const auto rank = static_cast<int>(shape.size());
  std::string line =
      fmt::format("op={} dtype={} shape={}", operation.name, element.name, fmt::join(shape, "x"));
  line += draw_strides(dice, shape);
  switch (operation.kind) {
    case Kind::unary:
      return line;
    case Kind::cast:
      return line + (element.bytes == 4 ? " out.dtype=bf16" : " out.dtype=f32");
    case Kind::binary:
      return line + draw_broadcast(dice, shape);
    case Kind::reduction:
      return line + draw_axes(dice, rank, dice.percent(70));
    case Kind::one_axis:
      break;
  }
  return line + draw_axes(dice, rank, true);
}

}  // namespace

std::vector<std::string> survey_lines(const Survey& survey) {
  std::vector<std::string> lines;
  for (int index = 0; index < survey.count; ++index) {
    Dice dice(survey.seed, index);
    lines.push_back(draw_line(dice, survey));
  }
  return lines;
}

}  // namespace assay::properties
