#include <numeric>
#include <utility>

#include "properties/generate/aspects.hpp"

namespace assay::properties {
namespace {

bool is_softmax(const Case& test) { return test.op->fold == reference::Fold::softmax; }

void set_axes(Draw& draw, Case& test, Shape axes) {
  if (test.op->is_elementwise()) return;
  const auto rank = static_cast<Index>(test.shape.size());
  if (is_softmax(test)) {
    if (rank == 0) test.shape = {1};
    test.axes = Shape{axes.empty() ? 0 : draw.one_of(axes)};
    return;
  }
  if (static_cast<Index>(axes.size()) == rank && draw.percent(80)) return;
  if (draw.percent(10)) std::reverse(axes.begin(), axes.end());
  if (!axes.empty() && draw.percent(10)) axes.back() -= rank;
  test.axes = axes;
}

void set_any_axes(Draw& draw, Case& test) {
  Shape axes;
  const bool all = draw.percent(20);
  for (Index axis = 0; axis < static_cast<Index>(test.shape.size()); ++axis) {
    if (all || draw.percent(50)) axes.push_back(axis);
  }
  set_axes(draw, test, axes);
}

Index draw_width(Draw& draw) {
  switch (draw.weighted({4, 4, 2})) {
    case 0:
      return draw.between(1, 18);
    case 1:
      return draw.between(1, 140);
    default:
      return draw.near_boundary(2, 8);
  }
}

void draw_degenerate(Draw& draw, Case& test) {
  test.shape.resize(draw.between(0, 4));
  for (Index& extent : test.shape) extent = draw.one_of<Index>({0, 0, 1, 1, 2, 5, 33});
  while (fixtures::count_of(test.shape) > 2000) test.shape.pop_back();
  set_any_axes(draw, test);
}

void draw_many_axes(Draw& draw, Case& test) {
  test.shape.resize(draw.percent(75) ? draw.between(2, 4) : draw.between(5, max_rank));
  const Index most = test.shape.size() > 4 ? 3 : 6;
  for (Index& extent : test.shape) extent = draw.between(1, most);
  if (draw.percent(40) && test.shape.size() < 5) test.shape.back() = draw.between(4, 40);
  set_any_axes(draw, test);
}

void draw_matrix(Draw& draw, Case& test) {
  constexpr Index most_elements = 3000;
  const Index width = draw_width(draw);
  const Index most_rows = std::max<Index>(most_elements / width, 2);
  const Index rows =
      draw.one_of<Index>({draw.between(2, 9), draw.between(2, std::min<Index>(most_rows, 70)),
                          std::min(draw.near_boundary(3, 8), most_rows)});
  test.shape = {rows, width};
  set_axes(draw, test, draw.one_of<Shape>({{0}, {0}, {1}, {1}, {0, 1}}));
  // Some columns of a wider matrix.
  if (test.op->is_elementwise() && test.op->inputs > 0 && draw.percent(25))
    test.inputs[draw.below(test.op->inputs)].strides = Shape{width + draw.between(1, 9), 1};
}

// Such as clouds of points. A matrix starts where the last one ended, or on the next 16-byte
// boundary.
void draw_narrow_batch(Draw& draw, Case& test) {
  const Index pack = 16 / size_of(test.dtype);
  const Index width = draw.between(2, 5);
  const bool is_short = draw.percent(30);
  const Index rows = is_short ? draw.between(2, 32) : draw.between(32, 80);
  test.shape = {draw.between(3, is_short ? 40 : 8), rows, width};
  set_axes(draw, test, {1});
  if (test.op->inputs > 0 && draw.percent(35))
    test.inputs[0].strides = Shape{(rows * width + pack - 1) / pack * pack, width, 1};
}

// Enough rows to stage in shared memory, or to fold into wider ones.
void draw_narrow_matrix(Draw& draw, Case& test) {
  if (draw.percent(25)) return draw_narrow_batch(draw, test);
  const Index width =
      draw.one_of<Index>({draw.between(2, 9), draw.between(2, 64), 4 * draw.between(1, 12)});
  test.shape = {draw.between(32, std::max<Index>(2400 / width, 40)), width};
  if (draw.percent(15)) test.shape.insert(test.shape.begin(), 2);
  set_axes(draw, test, {static_cast<Index>(test.shape.size()) - draw.between(1, 2)});
}

// Rows wider than a warp's packs, and enough of them to be staged in several turns.
void draw_wide_matrix(Draw& draw, Case& test) {
  const Index pack = std::min(16 / size_of(test.dtype), 8);
  const Index width = 32 * pack * draw.one_of<Index>({1, 1, 1, 2}) +
                      draw.one_of<Index>({-1, 0, 1, 1, draw.between(1, 70), draw.between(1, 70)});
  test.shape = {draw.between(2, std::max<Index>(draw.one_of<Index>({2000, 7000}) / width, 3)),
                width};
  if (draw.percent(10)) test.shape.insert(test.shape.begin(), 2);
  set_axes(draw, test, {std::ssize(test.shape) - 2});
}

// A dense input of three or four axes in any order, with room for several tiles on two of them.
void draw_permuted(Draw& draw, Case& test) {
  const auto unit = draw.one_of<Index>({1, 1, 4, 8});
  test.shape = {draw.between(8, 44) / unit * unit, draw.between(8, 24) / unit * unit,
                draw.between(2, 5)};
  if (draw.percent(50)) test.shape.push_back(2);
  const auto shuffle = [&](Shape& values) {
    for (int left = static_cast<int>(values.size()); left > 1; --left)
      std::swap(values[left - 1], values[draw.below(left)]);
  };
  Shape fastest_first(test.shape.size());
  std::iota(fastest_first.begin(), fastest_first.end(), 0);
  shuffle(fastest_first);
  if (draw.percent(50)) {
    shuffle(test.shape);
  } else {  // the long axes are the fastest of the output and of the input
    std::ranges::reverse(test.shape);
    const Index place = draw.percent(70) ? 0 : std::ssize(test.shape) - 2;
    std::swap(test.shape[place], test.shape.end()[-2]);
    std::iter_swap(fastest_first.begin(), std::ranges::find(fastest_first, place));
  }
  set_axes(draw, test, {draw.one_of(fastest_first)});
  if (test.op->inputs == 0) return;
  Shape& strides = test.inputs[draw.below(test.op->inputs)].strides.emplace(test.shape.size());
  Index stride = 1;
  for (const Index axis : fastest_first)
    strides[axis] = std::exchange(stride, stride * test.shape[axis]);
}

void draw_three_axes(Draw& draw, Case& test) {
  if (draw.percent(30)) return draw_permuted(draw, test);
  test.shape = {draw.between(2, 9), draw.between(2, 9), std::min<Index>(draw_width(draw), 70)};
  std::swap(test.shape[0], test.shape[draw.below(2)]);
  set_axes(draw, test, draw.one_of<Shape>({{1}, {0, 2}, {0, 2}, {0}, {1, 2}}));
}

// Rows of whole 16-byte packs, or of whole parts of one with gaps between them; and a second input
// that is a bias, a scale or a mask for them.
void draw_whole_packs(Draw& draw, Case& test) {
  const Index pack = 16 / size_of(test.dtype);
  // A wider output has packs of fewer elements.
  const bool has_parts = test.op->is_elementwise() && draw.percent(50);
  const Index unit = has_parts ? std::max<Index>(pack >> draw.one_of<int>({1, 1, 2, 3}), 2) : pack;
  test.shape = {draw.between(1, 4), draw.between(2, 20), unit * draw.between(1, 6)};
  set_axes(draw, test, {1});
  if (has_parts) {
    const Index pitch = unit * ((test.shape[2] / unit + draw.between(1, 3)) | 1);
    (test.op->inputs > 0 && draw.percent(80) ? test.inputs[0] : test.out).strides =
        Shape{pitch * test.shape[1], pitch, 1};
  }
  if (test.op->inputs < 2 || draw.percent(40)) return;
  Shape& smaller = test.inputs[1].shape.emplace(test.shape);
  smaller[draw.below(3)] = 1;
  test.inputs[1].strides = fixtures::row_major_strides(smaller);
}

// Images with a few channels, between planes and pixels; or many small ones, by channel.
void draw_images(Draw& draw, Case& test) {
  if (!test.op->is_elementwise()) {
    test.shape = {draw.between(128, 140), draw.between(2, 3), draw.between(2, 9)};
    return set_axes(draw, test, {0, 2});
  }
  const Index channels = draw.between(2, 5);
  const Index pixels = draw.between(130, 300);
  test.shape = draw.percent(50) ? Shape{channels, pixels} : Shape{pixels, channels};
  if (test.op->inputs > 0)
    test.inputs[draw.below(test.op->inputs)].strides = Shape{1, test.shape[0]};
}

void draw_transposed(Draw& draw, Case& test) {
  if (draw.percent(30)) return draw_permuted(draw, test);
  test.shape = {draw.between(16, 24), draw.percent(size_of(test.dtype) < 4 ? 25 : 70)
                                          ? draw.between(16, 24)
                                          : draw.between(62, 131)};
  if (draw.percent(50)) {  // as in networks, where both are whole packs
    for (Index& extent : test.shape) extent -= extent % 8;
    if (draw.percent(40)) test.shape = {test.shape[0], 32};  // a sector of the narrowest elements
  }
  std::swap(test.shape[0], test.shape[draw.below(2)]);
  if (draw.percent(25)) test.shape.insert(test.shape.begin(), 2);
  Shape swapped = test.shape;
  std::swap(swapped.back(), swapped.end()[-2]);
  Shape strides = fixtures::row_major_strides(swapped);
  std::swap(strides.back(), strides.end()[-2]);
  for (int input = 0; input < test.op->inputs; ++input) {
    if (draw.percent(40)) test.inputs[input].strides = strides;
  }
  (test.op->inputs > 0 ? test.inputs[draw.below(test.op->inputs)] : test.out).strides = strides;
}

}  // namespace

void draw_small_shape(Draw& draw, Case& test) {
  const bool maps = test.op->is_elementwise();
  switch (draw.weighted({8, 12, 14, 16, 22, maps ? 2 : 14, maps ? 4 : 12, maps ? 22 : 0,
                         maps ? 0 : 8, maps ? 14 : 10, maps ? 8 : 2})) {
    case 0:
      return draw_degenerate(draw, test);
    case 1:
      test.shape = {draw.between(1, 70)};
      return set_axes(draw, test, {0});
    case 2:
      test.shape = {draw.near_boundary(3, 10)};
      return set_axes(draw, test, {0});
    case 3:
      return draw_many_axes(draw, test);
    case 4:
      return draw_matrix(draw, test);
    case 5:
      return draw_narrow_matrix(draw, test);
    case 6:
      return draw_three_axes(draw, test);
    case 7:
      return draw_transposed(draw, test);
    case 8:
      return draw_wide_matrix(draw, test);
    case 9:
      return draw_whole_packs(draw, test);
    default:
      return draw_images(draw, test);
  }
}

void draw_large_shape(Draw& draw, Case& test) {
  switch (draw.weighted({4, 2, 3, 1, 1})) {
    case 0:
      test.shape = {draw.near_boundary(12, 16)};
      break;
    case 1:
      test.shape = {draw.between(65535, 65537), draw.between(1, 3)};
      std::swap(test.shape[0], test.shape[draw.below(2)]);
      break;
    case 2:
      test.shape = {draw.near_boundary(1, 12), 1};
      test.shape[1] = std::max<Index>(draw.near_boundary(14, 15) / test.shape[0], 2);
      std::swap(test.shape[0], test.shape[draw.below(2)]);
      break;
    case 3:  // a few rows of a vocabulary, in whole packs
      test.shape = {draw.between(3, 5), 256 * draw.between(96, 160)};
      return set_axes(draw, test, {1});
    default:
      test.shape = {draw.between(2, 40), draw.between(2, 12), draw.near_boundary(3, 7)};
  }
  set_any_axes(draw, test);
}

void draw_planned_shape(Draw& draw, Case& test) {
  const int most_power = test.dtype == DType::i8 || test.dtype == DType::u8 ? 57 : 54;
  auto power = static_cast<int>(
      draw.one_of<Index>({24, 25, 31, 32, draw.between(20, 44), draw.between(44, most_power)}));
  for (int axis = draw.weighted({2, 1, 1}); axis > 0; --axis) {
    const auto share = static_cast<int>(draw.between(0, power));
    test.shape.push_back(draw.near_boundary(share, share));
    power -= share;
  }
  // A few packs more are what a count in float loses.
  test.shape.push_back(draw.near_boundary(power, power) + draw.one_of<Index>({0, 16, 32}));
  set_any_axes(draw, test);
}

void draw_huge_shape(Draw& draw, Case& test, bool must_pass) {
  const int size = size_of(test.dtype);
  const int power = size <= 2 ? 32 : size == 4 ? 31 : 29;
  const Index boundary = Index{1} << power;
  // Passing it by a few elements moves only a thread's index past it, and by a share the blocks'
  // too.
  const Index count =
      must_pass || draw.percent(40)
          ? boundary + boundary / 16 + draw.one_of<Index>({1, 5, draw.between(2, 99999)})
          : (boundary >> draw.below(2)) + draw.one_of<Index>({-1, -1, 0, 1, 5});
  if (draw.percent(65)) {
    test.shape = {count};
    return set_axes(draw, test, {0});
  }
  const Index few = draw.one_of<Index>({2, 3, 16, 33});
  const bool few_first = is_softmax(test) || draw.percent(50);
  test.shape = few_first ? Shape{few, count / few + 1} : Shape{count / few + 1, few};
  set_axes(draw, test, {few_first ? 1 : 0});
}

}  // namespace assay::properties
