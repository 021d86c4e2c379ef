#include "iteration.hpp"

#include "checks.hpp"
#include "tiling.hpp"

namespace assay::detail {
namespace {

// Calls `visit(place, tensor)`.
template <class Visit>
void for_each_operand(const Request& request, Visit visit) {
  for (std::size_t each = 0; each < request.inputs.size(); ++each)
    visit(each, request.inputs[each]);
  visit(request.inputs.size(), request.output);
  for (const Companion& companion : request.companions) visit(companion.place, companion.tensor);
}

bool continues(const LoopAxis& inner, const LoopAxis& outer) {
  return std::equal(
      inner.stride.begin(), inner.stride.end(), outer.stride.begin(),
      [&](Index step, Index outer_step) { return step * inner.extent == outer_step; });
}

bool has_narrow_strides(const LoopAxis& axis) {
  return std::ranges::all_of(axis.stride, [](Index step) { return std::abs(step) <= INT32_MAX; });
}

}  // namespace

void LoopNest::reverse(int place, const Request& request, Operands& operands) {
  LoopAxis& axis = axes_[place];
  for_each_operand(request, [&](std::size_t each, const Tensor& tensor) {
    const Index reach = (axis.extent - 1) * axis.stride[each] * tensor.element_size;
    operands[each].origin = static_cast<char*>(operands[each].origin) + reach;
    axis.stride[each] = -axis.stride[each];
  });
}

void LoopNest::follow_memory_order(int operand, const Request& request, Operands& operands) {
  for (int axis = 0; axis < rank_; ++axis) {
    if (axes_[axis].stride[operand] < 0) reverse(axis, request, operands);
  }
  sort_by(operand);
}

void LoopNest::sort_by(std::size_t operand) {
  const auto order = [&](int axis) { return order_of(axes_[axis], operand); };
  for (int axis = 1; axis < rank_; ++axis) {
    int place = axis;
    while (place > 0 && order(axis) < order(place - 1)) --place;
    move_inwards(axis, place);
  }
}

void LoopNest::merge() {
  int merged = 0;
  for (int axis = 0; axis < rank_; ++axis) {
    if (merged > 0 && continues(axes_[merged - 1], axes_[axis])) {
      axes_[merged - 1].extent *= axes_[axis].extent;
    } else {
      axes_[merged++] = axes_[axis];
    }
  }
  rank_ = merged;
}

void LoopNest::split(int axis, Index extent) {
  LoopAxis rest = axes_[axis];
  rest.extent /= extent;
  for (Index& step : rest.stride) step *= extent;
  axes_[axis].extent = extent;
  add_outer(rest);
  if (rest.extent > 1) move_inwards(rank_ - 1, axis + 1);
}

bool LoopNest::lay_in_patches(std::size_t first, std::size_t second, Index width) {
  constexpr Index widest = 128;
  if (rank_ < 2 || rank_ == max_rank) return false;
  LoopNest patches = *this;
  patches.sort_by(first);
  const auto fastest_of_second = [&] {
    const auto axes = std::span(patches.axes_).first(patches.rank_);
    return static_cast<int>(
        std::ranges::min_element(axes, {},
                                 [&](const LoopAxis& axis) { return order_of(axis, second); }) -
        axes.begin());
  };
  // Axes so short that a block covers them several times are a patch as they are.
  Index inner = 1;
  for (int axis = 0; axis < fastest_of_second(); ++axis) inner *= patches[axis].extent;
  if (patches[0].extent < width && inner <= widest / 2) width = inner;

  Index covered = 1;
  int place = 0;
  for (bool is_whole = true; is_whole && covered < width && place < fastest_of_second();) {
    const Index extent = patches[place].extent;
    const Index part = divisor_near(extent, divide_up(width, covered), widest / covered);
    if (part == 1) break;
    is_whole = part == extent;
    covered *= part;
    patches.split(place++, part);
  }
  // A split multiplies a stride, and the caller may have found that they all fit an int.
  if (place == 0 ||
      !std::ranges::all_of(std::span(patches.axes_).first(patches.rank_), has_narrow_strides))
    return false;
  patches.move_inwards(fastest_of_second(), place);
  *this = patches;
  return true;
}

void LoopNest::repeat_sooner(std::size_t operand, Index most, Index wanted) {
  int repeating = 0;
  for (Index read = 1; repeating < rank_; ++repeating) {
    if (axes_[repeating].stride[operand] != 0) {
      read *= axes_[repeating].extent;
    } else if (read > most) {
      break;
    }
  }
  if (repeating == rank_ || rank_ == max_rank) return;
  int place = 0;
  Index inside = 1;
  while (inside * axes_[place].extent < wanted) inside *= axes_[place++].extent;
  const Index least = std::max<Index>(divide_up(wanted, inside), 2);
  const Index part = divisor_near(axes_[place].extent, least, 16 * least);
  if (part == 1 || 16 * part < least) return;
  LoopNest sooner = *this;
  sooner.split(place, part);
  sooner.move_inwards(repeating + sooner.rank_ - rank_, place + 1);
  if (std::ranges::all_of(std::span(sooner.axes_).first(sooner.rank_), has_narrow_strides))
    *this = sooner;
}

void LoopNest::append_to(Extents& extents, Operands& operands) const {
  if (extents.rank == 0) extents.narrow = true;
  for (const LoopAxis& axis : std::span(axes_.data(), rank_)) {
    extents.narrow = extents.narrow && axis.extent <= INT32_MAX && has_narrow_strides(axis);
    for (std::size_t each = 0; each < operands.size(); ++each)
      operands[each].stride[extents.rank] = axis.stride[each];
    extents.axis[extents.rank++] = divider_for(axis.extent);
  }
}

Index LoopNest::span_of(std::size_t operand) const {
  Index span = 0;
  for (const LoopAxis& axis : std::span(axes_.data(), rank_))
    span += std::abs(axis.stride[operand]) * (axis.extent - 1);
  return span;
}

Index LoopNest::count() const {
  Index count = 1;
  for (const LoopAxis& axis : std::span(axes_.data(), rank_)) count *= axis.extent;
  return count;
}

Operands place_operands(const Request& request) {
  Operands operands;
  for_each_operand(request, [&](std::size_t each, const Tensor& tensor) {
    const ByteSpan span = span_of(tensor);
    operands[each].origin = const_cast<void*>(tensor.data);
    operands[each].span_begin = span.begin;
    operands[each].span_end = span.end;
  });
  return operands;
}

LoopAxis input_axis(const Request& request, const Dims& shape, int axis) {
  LoopAxis loop{shape[axis]};
  for (std::size_t each = 0; each < request.inputs.size(); ++each) {
    const Tensor& input = request.inputs[each];
    const int own = axis - (shape.size() - input.shape.size());
    // An empty tensor's strides were not checked, and may be anything.
    const bool moves = own >= 0 && input.shape[own] > 1 && count_of(input.shape) > 0;
    loop.stride[each] = moves ? input.strides[own] : 0;
  }
  return loop;
}

int misalignment_of(const Operand& operand, int element_size, int width) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(operand.origin) / element_size % width);
}

}  // namespace assay::detail
