#include "strip_steps.hpp"

#include <numeric>

namespace assay::detail {
namespace {

Index nearest_multiple(Index wanted, Index unit) {
  return std::max<Index>((wanted + unit / 2) / unit, 1) * unit;
}

}  // namespace

Matrices::Matrices(const Reduction& reduction) : reduction_(reduction) {
  const LoopNest& kept = reduction.kept;
  while (column_axes_ < kept.rank() && kept[column_axes_].stride[1] == columns_) {
    const LoopAxis& axis = kept[column_axes_++];
    columns_ *= axis.extent;
    input_span_ += (axis.extent - 1) * std::abs(axis.stride[0]);
  }
}

bool Matrices::keeps_multiple(Index unit, int input_factor, int first_axis) const {
  const auto is_multiple = [&](const LoopAxis& axis) {
    return (input_factor * axis.stride[0] - axis.stride[1]) % unit == 0;
  };
  const auto skipped = [&](int operand) {
    return misalignment_of(reduction_.operands[operand], element_size_, static_cast<int>(unit));
  };
  bool keeps = input_factor * skipped(0) == skipped(1) && is_multiple(reduction_.reduced[0]);
  for (int axis = first_axis; axis < reduction_.kept.rank(); ++axis)
    keeps = keeps && is_multiple(reduction_.kept[axis]);
  return keeps;
}

bool Matrices::are_rows_aligned(Index unit) const { return keeps_multiple(unit, 0, column_axes_); }

bool Matrices::is_one_run(bool is_flat) const {
  return column_axes_ == 1 && (!is_flat || row_stride(0) == columns_);
}

bool Matrices::locates_packs(bool is_flat) const {
  return !is_one_run(is_flat) && reduction_.kept[0].extent % width_ == 0 &&
         are_rows_aligned(width_);
}

StripInput Matrices::input(bool is_flat) const {
  if (reduction_.kept[0].stride[0] != 1 || (!is_one_run(is_flat) && !locates_packs(is_flat)))
    return StripInput::gathered;
  return keeps_multiple(width_, 1, 1) ? StripInput::aligned : StripInput::shifted;
}

bool Matrices::offsets_fit(const StripStep& step) const {
  const Index rows = step.is_flat ? step.rows + step.alignment : 0;
  return input_span_ + rows * std::abs(row_stride(0)) <= most_counted;
}

// Rows this far apart are moved back alike.
Index Matrices::period(Index alignment) const {
  return alignment / std::gcd(alignment, row_stride(1));
}

Index Matrices::most_threads() const {
  return Index{most_strip_threads} * reduction_.tuning.block_threads / max_block_threads /
         warp_lanes * warp_lanes;
}

std::optional<StripStep> Matrices::flat_step(Index threads) const {
  const Index unit = period(width_);
  const Index fitting = most_threads() * width_ / columns_ / unit * unit;
  if (row_stride(1) != columns_ || fitting == 0) return std::nullopt;
  const Index wanted =
      std::min(threads * width_ / columns_,
               reduction_.reduced_count / reduction_.tuned.rowwise_strips.least_steps);
  const Index rows = std::min(fitting, nearest_multiple(wanted, unit));
  return StripStep{
      .lanes = rows * columns_ / width_, .rows = rows, .alignment = width_, .is_flat = true};
}

std::optional<StripStep> Matrices::step_in_strips(Index threads, Index packs,
                                                  bool takes_totals) const {
  const bool has_halo = takes_totals && !are_rows_aligned(width_);
  // Whole sectors are worth a halo of two packs, unless the elements are narrow.
  const Index alignment =
      !takes_totals || (has_halo && element_size_ > 2) ? sector_bytes / element_size_ : width_;
  const Index halo = has_halo ? alignment / width_ : 0;
  const Index unit = period(alignment);
  const Index most_rows = nearest_multiple(
      reduction_.reduced_count / reduction_.tuned.rowwise_strips.least_steps, unit);
  // An even number of packs, so that every strip starts alike in its sectors.
  const Index widest =
      (std::min(std::max(packs, threads / most_rows), most_threads() / unit) - 2 * halo) / 2 * 2;
  if (widest < std::max<Index>(4 * halo, 2)) return std::nullopt;
  const Index row_packs =
      divide_up(columns_ + (are_rows_aligned(alignment) ? 0 : alignment - 1), width_);
  const Index lanes = cut_in_pieces(row_packs, divide_up(row_packs, widest), 2).tile + 2 * halo;
  return StripStep{.lanes = lanes,
                   .rows = std::min({nearest_multiple(threads / lanes, unit), most_rows,
                                     most_threads() / lanes / unit * unit}),
                   .alignment = alignment,
                   .halo_lanes = halo};
}

// A flat matrix that is moved back may end a few rows later.
Index Matrices::steps_down(const StripStep& step) const {
  const bool is_moved = step.is_flat && !are_rows_aligned(step.alignment);
  return divide_up(
      reduction_.reduced_count + (is_moved ? divide_up(step.alignment - 1, columns_) : 0),
      step.rows);
}

Cut Matrices::strips(const StripStep& step) const {
  if (step.is_flat) return cut_by_size(columns_, columns_);
  return cut_by_size(columns_ + (are_rows_aligned(step.alignment) ? 0 : step.alignment - 1),
                     (step.lanes - 2 * step.halo_lanes) * width_);
}

}  // namespace assay::detail
