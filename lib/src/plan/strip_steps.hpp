// The columns of a row-wise operation as matrices, and the ways to lay a block's lanes over them.
#pragma once

#include "reduction.hpp"

namespace assay::detail {

// A step of a block.
struct StripStep {
  Index lanes;
  Index rows;
  Index alignment;
  Index halo_lanes = 0;
  bool is_flat = false;

  [[nodiscard]] Index row_lanes() const { return is_flat ? 1 : rows; }
  [[nodiscard]] Index threads() const { return round_up(lanes * row_lanes(), warp_lanes); }
};

// The output is contiguous along their rows.
class Matrices {
 public:
  explicit Matrices(const Reduction& reduction);

  // For about `threads` threads, if the block has room.
  [[nodiscard]] std::optional<StripStep> flat_step(Index threads) const;
  // About `packs` across with its halo, or more for short columns.
  [[nodiscard]] std::optional<StripStep> step_in_strips(Index threads, Index packs,
                                                        bool takes_totals) const;

  [[nodiscard]] Index steps_down(const StripStep& step) const;
  [[nodiscard]] Cut strips(const StripStep& step) const;
  // Those that have a total of their own.
  [[nodiscard]] Index columns_of(const StripStep& step) const {
    return step.is_flat ? columns_ : step.lanes * width_;
  }
  [[nodiscard]] StripInput input(bool is_flat) const;
  // Whether the packs of the output are runs of the input, though its columns are not one.
  [[nodiscard]] bool locates_packs(bool is_flat) const;
  [[nodiscard]] bool are_rows_aligned(Index unit) const;
  // Whether the input's offsets within a step fit an int.
  [[nodiscard]] bool offsets_fit(const StripStep& step) const;

  [[nodiscard]] Index count() const { return reduction_.outputs / columns_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] int column_axes() const { return column_axes_; }
  [[nodiscard]] Index input_span() const { return input_span_; }  // of a row

 private:
  [[nodiscard]] Index row_stride(int operand) const {
    return reduction_.reduced[0].stride[operand];
  }
  // Whether the input's offset times `input_factor`, less the output's, is a multiple of `unit`
  // wherever the rows and the kept axes from `first_axis` on lead.
  [[nodiscard]] bool keeps_multiple(Index unit, int input_factor, int first_axis) const;
  [[nodiscard]] bool is_one_run(bool is_flat) const;
  [[nodiscard]] Index period(Index alignment) const;
  [[nodiscard]] Index most_threads() const;

  const Reduction& reduction_;
  int element_size_ = reduction_.request.output.element_size;
  Index width_ = reduction_.request.pack_width;
  Index columns_ = 1;
  int column_axes_ = 0;
  Index input_span_ = 0;
};

}  // namespace assay::detail
