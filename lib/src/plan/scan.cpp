// Cuts a scan into tiles that fit shared memory, and each tile into chunks for its threads.
#include "scan.hpp"

#include <numeric>

#include "reduction.hpp"

namespace assay::detail {
namespace {

constexpr int input_place = 0;
constexpr int output_place = 1;
// In the order of Walk.
constexpr std::array kernel_names{"scan_tiles along packs", "scan_tiles down packs",
                                  "scan_tiles down elements"};

ScanOperand describe(const LoopNest& axes, const Operands& operands, int place, int element_size) {
  LoopNest own;
  for (int axis = 0; axis < axes.rank(); ++axis)
    own.add_outer({axes[axis].extent, {axes[axis].stride[place]}});
  own.merge();
  if (own.rank() == 0) {
    own.pad_to(1);
    own[0].stride[0] = 1;
  }
  ScanOperand tensor;
  Operands alone{operands[place]};
  own.append_to(tensor.extents, alone);
  tensor.operand[0] = alone[0];
  if (own[0].stride[0] != 1) return tensor;

  const int width = widest_load_bytes / element_size;
  bool is_packed =
      own[0].extent % width == 0 && misalignment_of(alone[0], element_size, width) == 0;
  for (int axis = 1; axis < own.rank(); ++axis)
    is_packed = is_packed && own[axis].stride[0] % width == 0;
  if (is_packed) tensor.spacing = Spacing::packed;
  if (own.rank() == 1) tensor.spacing = Spacing::flat;
  return tensor;
}

class ScanPlanner {
 public:
  ScanPlanner(const ScanRequest& request, Reduction& reduction, ScanGeometry& scan)
      : request_(request), reduction_(reduction), scan_(scan) {}

  void plan(Plan& summary, VacateGeometry& vacate) {
    find_matrices();
    choose_piece_size();
    cut_strips();
    choose_look_back();
    cut_height();
    cut_chunks();
    const int shared_bytes = lay_out_shared_memory();

    if (scan_.splits.tiles > 1) {
      scan_.first_row_of_sums = matrices_ * scan_.splits.tiles;
      const Index sums =
          scan_.splits.tiles < radix() ? 0 : divide_up(scan_.first_row_of_sums, radix());
      const Index rows = scan_.first_row_of_sums + sums;
      vacate.packs = divide_up(ticket_bytes + rows * row_bytes(), widest_load_bytes);
      const int threads = reduction_.tuning.block_threads;
      add_launch(summary, "vacate_slots", reduction_.limits, threads,
                 {cut_by_size(vacate.packs, threads)});
    }
    PlannedLaunch& launch =
        add_launch(summary, kernel_names[static_cast<std::size_t>(scan_.walk)], reduction_.limits,
                   threads_, {scan_.matrices, scan_.splits, scan_.strips});
    launch.shared_bytes = shared_bytes;
    launch.elements_per_item = 1;
    summary.workspace_bytes = static_cast<std::size_t>(vacate.packs) * widest_load_bytes;
    summary.blocks_per_output = scan_.splits.tiles;
    summary.depth = depth();
  }

 private:
  void find_matrices() {
    const LoopNest& kept = reduction_.kept;
    const LoopAxis& scanned = reduction_.reduced[0];
    LoopNest axes;
    int axis = 0;
    for (; axis < kept.rank() &&
           kept[axis].stride[output_place] < std::abs(scanned.stride[output_place]);
         ++axis) {
      axes.add_outer(kept[axis]);
      width_ *= kept[axis].extent;
    }
    axes.add_outer(scanned);
    for (; axis < kept.rank(); ++axis) axes.add_outer(kept[axis]);
    matrices_ = reduction_.outputs / width_;

    scan_.input = describe(axes, reduction_.operands, input_place, input_size_);
    scan_.output = describe(axes, reduction_.operands, output_place, output_size_);
    if (scan_.input.spacing == Spacing::flat && width_ == 1)
      scan_.input.operand[0].read_ahead_bytes = reduction_.size().read_ahead_bytes();
    if (scan_.input.spacing == Spacing::flat)
      scan_.input_shift = misalignment_of(scan_.input.operand[0], input_size_, line_elements_);
    is_aligned_ = width_ % input_pack_ == 0 && scan_.input_shift % input_pack_ == 0;
    if (is_aligned_ && !reduction_.size().is_below(tuned_.most_unpacked_elements))
      lane_columns_ = request_.packed_columns;
    scan_.walk = width_ == 1         ? Walk::along_packs
                 : lane_columns_ > 1 ? Walk::down_packs
                                     : Walk::down_elements;
  }

  // In elements. A small input has smaller pieces, so that every multiprocessor gets some.
  void choose_piece_size() {
    const Index grain =
        std::min<Index>(reduction_.tuning.min_split_bytes, Tuning{}.min_split_bytes);
    const auto elements = [&](Index bytes) {
      return std::max<Index>(bytes * grain / Tuning{}.min_split_bytes / staged_size_, 1);
    };
    most_ = elements(tuned_.most_piece_bytes);
    const Index to_fill = std::max(
        reduction_.outputs * height_ / reduction_.limits.multiprocessors / tuned_.tiles_to_fill,
        elements(width_ == 1 ? tuned_.least_piece_bytes : tuned_.least_column_piece_bytes));
    for_whole_ = std::min(elements(tuned_.whole_piece_bytes), to_fill);
    for_part_ = std::min(elements(width_ == 1 ? tuned_.row_piece_bytes : tuned_.column_piece_bytes),
                         to_fill);
  }

  // Low matrices have wider strips, so that a piece is still worth a block.
  void cut_strips() {
    const Index with_a_thread_each = Index{threads_} * lane_columns_;
    const Index aligned_bytes =
        reduction_.size().fits_cache() ? tuned_.cached_strip_bytes : tuned_.strip_bytes;
    const Index bytes = is_aligned_ ? aligned_bytes : tuned_.unaligned_strip_bytes;
    // Strips are whole packs of the input, which may be narrower than the output.
    const Index least = std::clamp<Index>(bytes / output_size_, input_pack_, with_a_thread_each);
    const Index wanted = std::max(least, for_whole_ / height_);
    Index strip = width_;
    if (width_ > std::max(wanted, std::min(2 * least - 1, with_a_thread_each))) {
      const Index granule =
          std::min<Index>(std::max(line_bytes / output_size_, input_pack_), least);
      strip = cut_in_pieces(width_, divide_up(width_, wanted / granule * granule), granule).tile;
    }
    scan_.strips = cut_by_size(width_, strip);
    scan_.strip_tiles = divider_for(scan_.strips.tiles);
    scan_.strip_width = divider_for(strip);
    // Lines that start inside a pack need room for the rest of it.
    scan_.pitch = static_cast<int>(scan_.strips.tiles == 1 || is_aligned_
                                       ? strip
                                       : strip + input_pack_ + width_ % input_pack_);
  }

  void choose_look_back() {
    scan_.radix_log2 = width_ == 1 ? tuned_.row_radix_log2 : tuned_.column_radix_log2;
    scan_.latest_splits =
        width_ == 1 ? static_cast<int>(reduction_.size().shrunk_count(tuned_.latest_row_splits))
                    : 0;
    scan_.pause_nanoseconds = tuned_.pause_nanoseconds;
  }

  void cut_height() {
    const Index pitch = scan_.pitch;
    // A whole number of cache lines, where that is a small step.
    const Index line_step = line_elements_ / std::gcd<Index>(line_elements_, pitch);
    const auto rounded = [](Index count, Index step) {
      return count >= 2 * step ? count / step * step : std::max<Index>(count, 1);
    };
    scan_.has_whole_matrices =
        height_ <= most_ / pitch || scan_.strips.tile > Index{threads_} * lane_columns_;
    scan_.splits = cut_by_size(height_, height_);
    if (scan_.has_whole_matrices) {
      const Index together =
          rounded(for_whole_ / pitch / height_, line_step / std::gcd(line_step, height_));
      scan_.matrices = cut_by_size(matrices_, std::min(together, matrices_));
      scan_.piece_height = static_cast<int>(scan_.matrices.tile * height_);
    } else {
      scan_.matrices = cut_by_size(matrices_, 1);
      const Index piece = rounded(for_part_ / pitch, line_step);
      const Index pieces = divide_up(height_, piece);
      const Index even = std::min(piece, round_up(divide_up(height_, pieces), line_step));
      scan_.piece_height = static_cast<int>(even);
      scan_.splits = cut_in_pieces(height_, most_splits(pieces), even);
    }
    scan_.split_tiles = divider_for(scan_.splits.tiles);
    scan_.tiles = scan_.matrices.tiles * scan_.splits.tiles * scan_.strips.tiles;
    scan_.period = divider_for(scan_.has_whole_matrices ? height_ : most_counted);
    for (Index start = height_; scan_.has_whole_matrices && start < input_pack_; start += height_)
      scan_.starts_in_pack |= 1U << start;
  }

  // One block walks all of a strip if there are strips enough. Fewer will do where the workspace
  // lacks room for a split of each piece, since longer splits are read twice.
  [[nodiscard]] Index most_splits(Index pieces) const {
    const Index strips = matrices_ * scan_.strips.tiles;
    const auto packs = static_cast<Index>(std::min<std::size_t>(
        reduction_.tuning.max_workspace_bytes / widest_load_bytes, most_counted));
    const Index rows = (packs * widest_load_bytes - ticket_bytes) / row_bytes();
    // Fewer splits than the radix publish no sums.
    const Index room = std::max((rows - divide_up(rows, radix() + 1)) / matrices_,
                                std::min(rows / matrices_, radix() - 1));
    const Index to_fill =
        room < pieces ? tuned_.strips_to_fill_without_room : tuned_.strips_to_fill;
    if (strips / reduction_.limits.multiprocessors >= to_fill &&
        pieces <= tuned_.most_walked_pieces)
      return 1;
    return std::clamp<Index>(room, 1, pieces);
  }

  void cut_chunks() {
    // With few tiles, a block's latency is all that counts.
    if (scan_.tiles <= tuned_.few_tiles_to_fill * reduction_.limits.multiprocessors)
      threads_ = reduction_.tuning.block_threads;
    const bool is_along = scan_.walk == Walk::along_packs;
    const Index lanes = is_along ? 1 : scan_.strips.tile / lane_columns_;
    const Index steps = is_along ? divide_up(scan_.piece_height + output_pack_ - 1, output_pack_)
                                 : scan_.piece_height;
    Index chunk_steps = divide_up(steps, std::max<Index>(threads_ / lanes, 1));
    // With one step more than a multiple of this, the threads of a warp use different banks.
    const Index side_by_side =
        scan_.walk == Walk::down_elements ? warp_lanes : line_bytes / widest_load_bytes;
    const Index modulus = is_along ? 2 : side_by_side / std::gcd(side_by_side, lanes);
    if (lanes < side_by_side)
      chunk_steps =
          2 * chunk_steps > modulus ? round_up(chunk_steps - 1, modulus) + 1 : chunk_steps | 1;
    scan_.lanes = divider_for(lanes);
    scan_.chunk_steps = static_cast<int>(chunk_steps);
    scan_.chunks = static_cast<int>(divide_up(steps, chunk_steps));
    threads_ =
        static_cast<int>(std::min<Index>(threads_, round_up(scan_.chunks * lanes, warp_lanes)));
  }

  int lay_out_shared_memory() {
    const Index stretch = scan_.strips.tile * (scan_.strips.tiles == 1 ? scan_.piece_height : 1);
    const auto count_packs = [&](ScanOperand& tensor, int size) {
      const int width = widest_load_bytes / size;
      tensor.has_aligned_lines =
          width_ % width == 0 && misalignment_of(tensor.operand[0], size, width) == 0;
      tensor.packs =
          divider_for(divide_up(stretch + (tensor.has_aligned_lines ? 0 : width - 1), width));
    };
    count_packs(scan_.input, input_size_);
    count_packs(scan_.output, output_size_);

    const Index places = line_elements_ + Index{scan_.piece_height} * scan_.pitch + input_pack_;
    const auto bytes_of = [&](int size) {
      return static_cast<int>(round_up(places * size, line_bytes));
    };
    scan_.results_offset = input_size_ == output_size_ ? 0 : bytes_of(input_size_);
    scan_.links_offset = scan_.results_offset + bytes_of(output_size_);
    return scan_.links_offset + threads_ * (lane_columns_ + 1) * request_.accumulator_size;
  }

  // An element is added along its chunk, across the block, and from piece to piece. In a look-back
  // it may then be gathered and published once for each digit, and is gathered once more.
  [[nodiscard]] Index depth() const {
    constexpr Index across_block = 5 + max_block_threads / warp_lanes;
    const Index along_chunk = Index{scan_.chunk_steps} * (width_ == 1 ? output_pack_ : 1);
    const Index pieces = divide_up(scan_.splits.tile, scan_.piece_height);
    Index depth = along_chunk + across_block + pieces + 2;
    if (scan_.splits.tiles > 1) {
      const Index digits = divide_up(log2_at_most(scan_.splits.tiles - 1) + 1, scan_.radix_log2);
      const Index gathering =
          divide_up(digits << scan_.radix_log2, scan_.chunks) + across_block + 1;
      depth += (digits + 1) * gathering + divide_up(scan_.latest_splits, scan_.chunks) + pieces;
    }
    return depth;
  }

  [[nodiscard]] Index radix() const { return Index{1} << scan_.radix_log2; }

  // Of the workspace's slots.
  [[nodiscard]] Index row_bytes() const {
    return scan_.strips.tiles * scan_.strips.tile *
           slot_bytes(request_.accumulator_size, request_.is_integer);
  }

  const ScanRequest& request_;
  Reduction& reduction_;
  ScanGeometry& scan_;
  const ScanTuning& tuned_ = reduction_.tuned.scan;
  const int input_size_ = request_.inputs[0].element_size;
  const int output_size_ = request_.output.element_size;
  const int staged_size_ = output_size_ + (input_size_ == output_size_ ? 0 : input_size_);
  const int input_pack_ = widest_load_bytes / input_size_;
  const int output_pack_ = widest_load_bytes / output_size_;
  const int line_elements_ = line_bytes / input_size_;
  const Index height_ = reduction_.reduced_count;
  Index width_ = 1;
  Index matrices_ = 1;
  bool is_aligned_ = false;  // every line starts on a pack of shared memory
  int lane_columns_ = 1;
  int threads_ = std::min(reduction_.tuning.block_threads, tuned_.threads);
  // The elements in a piece: of whole matrices, of part of one, and at most.
  Index for_whole_ = 0;
  Index for_part_ = 0;
  Index most_ = 0;
};

}  // namespace

Status plan_scan(const ScanRequest& request, const DeviceLimits& limits, const Tuning& tuning,
                 ScanPlan& plan) {
  ReduceRequest in_order = request;
  in_order.uses_indices = true;
  Operands operands;
  ReduceGeometry loops;
  Reduction reduction{in_order, limits, tuning, operands, loops};
  Status status = build_loops(reduction, OutputShape::as_input);
  if (!status.ok() || reduction.outputs == 0) return status;
  // The axes go in the output's order, because scattered stores cost more than scattered loads.
  reduction.kept.follow_memory_order(output_place, request, operands);
  settle_loops(reduction);
  if (plan_scan_spread(request, reduction, plan)) return {};
  ScanPlanner(request, reduction, plan.scan).plan(plan.summary, plan.vacate);
  return check_workspace_is_apart(reduction, plan.summary.workspace_bytes);
}

}  // namespace assay::detail
