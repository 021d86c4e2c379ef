// The loop nest of a call: its axes, reordered and merged so that kernels see as few as possible.
#pragma once

#include "assay/detail/planner.hpp"

namespace assay::detail {

struct LoopAxis {
  Index extent = 1;
  std::array<Index, max_inputs + 1> stride{};  // the inputs', then the output's
};

// As unsigned and less one, a stride of 0 sorts outermost.
inline std::uint64_t order_of(const LoopAxis& axis, std::size_t operand) {
  return static_cast<std::uint64_t>(std::abs(axis.stride[operand])) - 1;
}

// Innermost axis first.
class LoopNest {
 public:
  // Axes of extent 1 move nothing and are left out.
  void add_outer(const LoopAxis& axis) {
    if (axis.extent != 1) axes_[rank_++] = axis;
  }

  // Moves the origin of every operand to the axis's other end.
  void reverse(int place, const Request& request, Operands& operands);
  // Makes `operand` step upwards through memory, smallest step innermost.
  void follow_memory_order(int operand, const Request& request, Operands& operands);
  // Joins neighbours that every operand walks as one.
  void merge();
  // Adds axes of extent 1 until there are `rank`.
  void pad_to(int rank) {
    while (rank_ < rank) axes_[rank_++] = {};
  }
  // Makes positions go about `width` elements along `first`, and then along the fastest axis of
  // `second`, so that both use most of each sector. False, with no change, if there is no such way.
  bool lay_in_patches(std::size_t first, std::size_t second, Index width);
  // Where `operand` repeats only after more than `most` positions, makes it do so after about
  // `wanted`, while it is still in cache.
  void repeat_sooner(std::size_t operand, Index most, Index wanted);
  void move_inwards(int axis, int place) {
    std::rotate(axes_.begin() + place, axes_.begin() + axis, axes_.begin() + axis + 1);
  }
  // Appends the axes to the kernels' form of them.
  void append_to(Extents& extents, Operands& operands) const;

  // How many elements apart an operand's lowest and highest lie.
  [[nodiscard]] Index span_of(std::size_t operand) const;
  [[nodiscard]] Index count() const;
  [[nodiscard]] int rank() const { return rank_; }
  const LoopAxis& operator[](int axis) const { return axes_[axis]; }
  LoopAxis& operator[](int axis) { return axes_[axis]; }

 private:
  void sort_by(std::size_t operand);
  // Leaves `extent` of the axis in its place, and the rest of it in the next.
  void split(int axis, Index extent);

  std::array<LoopAxis, max_rank> axes_;
  int rank_ = 0;
};

// Operands are numbered as in LoopAxis.
inline int element_size_of(const Request& request, std::size_t operand) {
  return (operand < request.inputs.size() ? request.inputs[operand] : request.output).element_size;
}

// Origins and spans, without strides.
Operands place_operands(const Request& request);

// One axis of `shape`, with the stride of each input broadcast to it.
LoopAxis input_axis(const Request& request, const Dims& shape, int axis);

// How many elements `operand` lies past a boundary of `width` elements.
int misalignment_of(const Operand& operand, int element_size, int width);

}  // namespace assay::detail
