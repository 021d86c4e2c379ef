// Plans for the reductions that have many outputs and few rows.
#include "few_rows.hpp"

#include "staging.hpp"

namespace assay::detail {
namespace {

// Each of the two buffers of the staged columns kernel, for a thread of a full block.
constexpr int staged_column_bytes_per_thread = 96;

const char* name_of(ElementsForm form) {
  if (form == ElementsForm::few_outputs) return "reduce_elements of few outputs";
  return form == ElementsForm::many_outputs ? "reduce_elements of many outputs" : "reduce_elements";
}

Reading<ElementsGeometry> read_elements(const Reduction& reduction, ElementsForm form) {
  const Index rows = reduction.reduced_count;
  const bool packed = form == ElementsForm::pack;
  const Index items = reduction.outputs / (packed ? reduction.request.pack_width : 1);
  const int per_thread = packed ? 1 : outputs_in(form, reduction.request.outputs_per_thread);
  const auto threads = static_cast<int>(std::min<Index>(
      std::min<Index>(reduction.tuning.block_threads, reduction.tuned.few_rows.threads),
      round_up(divide_up(items, Index{per_thread} * reduction.limits.multiprocessors),
               warp_lanes)));
  const Cut outputs = cut_by_size(items, Index{threads} * per_thread);
  const Index to_fill_device =
      std::min(reduction.tuned.few_rows.threads_to_fill * reduction.limits.multiprocessors /
                   threads / outputs.tiles,
               rows / reduction.tuned.few_rows.rows);
  const Index splits = packed ? 1
                              : choose_splits(reduction, outputs.tiles,
                                              rows / element_rows_per_step, to_fill_device);
  const Cut down =
      cut_in_pieces(rows, std::min(splits, most_counted / outputs.tiles), element_rows_per_step);
  return {
      .arguments = {outputs, down, divider_for(outputs.tiles), outputs.tiles * down.tiles, form},
      .kernel = name_of(form),
      .threads = threads,
      .cuts = {outputs, down},
      .splits = down.tiles,
      .depth = depth_of_elements(down.tile),
      .elements_per_item = packed ? reduction.request.pack_width : 1};
}

}  // namespace

bool fits_elements_kernel(const Reduction& reduction) {
  bool fits = reduction.reduced.rank() == 1 && reduction.has_narrow_counts();
  for (std::size_t each = 0; each <= reduction.request.inputs.size(); ++each)
    fits = fits && reduction.kept.span_of(each) <= INT32_MAX;
  return fits;
}

ElementsForm form_for_singles(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const FewRowsTuning& tuned = reduction.tuned.few_rows;
  const auto has_outputs = [&](Index to_fill) {
    return reduction.outputs / reduction.limits.multiprocessors >=
           reduction.size().shrunk_count(to_fill);
  };
  const Index rows = reduction.reduced_count;
  ElementsForm wanted = ElementsForm::usual;
  if (!has_outputs(tuned.few_outputs_to_fill) || rows >= tuned.least_rows_of_few_outputs) {
    wanted = ElementsForm::few_outputs;
  } else if (has_outputs(tuned.many_outputs_to_fill) && rows <= element_rows_per_step) {
    wanted = ElementsForm::many_outputs;
  }
  return has_form(wanted, request.outputs_per_thread, request.is_named_for_floats)
             ? wanted
             : ElementsForm::usual;
}

bool has_tall_columns(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const FewRowsTuning& tuned = reduction.tuned.few_rows;
  const Index rows = reduction.reduced_count;
  if (reduction.reduced.rank() > 1) return true;
  if (reduction.outputs < tuned.outputs_to_fill * reduction.limits.multiprocessors)
    return rows > tuned.rows;
  // In a matrix narrower than a pack, most of what a lane would load is not its own.
  if (reduction.kept[0].extent < request.column_width) return false;
  const bool is_narrow =
      request.pack_width >= 8 &&
      reduction.kept[0].extent * request.inputs[0].element_size <= tuned.narrow_matrix_bytes;
  if (!are_rows_aligned(reduction, request.column_width) &&
      reduction.outputs >= tuned.unaligned_outputs_to_fill * reduction.limits.multiprocessors &&
      rows <= (is_narrow ? tuned.unaligned_rows_of_narrow_matrices
                         : tuned.unaligned_rows)(request.combines_at_a_cost))
    return false;
  if (request.pack_width < 8) return rows > tuned.wide_rows(request.combines_at_a_cost);
  if (request.combines_at_a_cost && are_rows_aligned(reduction, request.column_width))
    return rows > tuned.aligned_costly_rows;
  return rows > tuned.narrow_rows(request.combines_at_a_cost);
}

std::optional<Reading<ElementsGeometry>> plan_packed_elements(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const int width = request.pack_width;
  const Index packs = reduction.outputs / width;
  const Index rows = reduction.reduced_count;
  const FewRowsTuning& tuned = reduction.tuned.few_rows;
  const bool fills_device =
      rows <= tuned.rows ||
      (rows <= (reduction.is_short_of_instructions() ? tuned.tall_rows : tuned.packed_rows) &&
       packs / reduction.limits.multiprocessors >=
           (rows <= tuned.tall_rows ? rows : tuned.outputs_to_fill));
  if (request.combines_at_a_cost &&
      packs / reduction.limits.multiprocessors <
          reduction.size().shrunk_count(tuned.least_costly_packs_to_fill))
    return std::nullopt;
  if (!request.has_packed_elements || reduction.geometry.wide_output || !fills_device ||
      !fits_elements_kernel(reduction) || reduction.kept[0].extent % width != 0 ||
      reduction.kept[0].stride[0] != 1 || reduction.kept[0].stride[1] != 1 ||
      !are_rows_aligned(reduction, width) ||
      misalignment_of(reduction.operands[1], request.output.element_size, width) != 0)
    return std::nullopt;
  for (int axis = 1; axis < reduction.kept.rank(); ++axis) {
    if (reduction.kept[axis].stride[1] % width != 0) return std::nullopt;
  }
  return read_elements(reduction, ElementsForm::pack);
}

std::optional<Reading<ElementsGeometry>> plan_single_elements(const Reduction& reduction) {
  const Index rows = reduction.reduced_count;
  const FewRowsTuning& tuned = reduction.tuned.few_rows;
  const bool has_few_rows = rows <= tuned.row_elements ||
                            rows * reduction.request.inputs[0].element_size <= tuned.row_bytes;
  // The spread kernel spreads a small input over more threads.
  const bool is_plenty =
      reduction.outputs >= Index{reduction.limits.multiprocessors} * warp_lanes / 2;
  const bool is_tall =
      rows > tuned.rows && reduction.outputs / reduction.limits.multiprocessors <
                               tuned.outputs_for_a_row_to_fill * std::min(rows, tuned.tall_rows);
  if (!(reduction.are_neighbours_outputs() || has_few_rows) || !is_plenty || is_tall ||
      !fits_elements_kernel(reduction))
    return std::nullopt;
  return read_elements(reduction, form_for_singles(reduction));
}

std::optional<Reading<StagedColumnsGeometry>> plan_staged_columns(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  const Tuning& tuning = reduction.tuning;
  const int element_size = request.inputs[0].element_size;
  const int line = line_bytes / element_size;
  const Index width = reduction.kept[0].extent;
  const Index rows = reduction.reduced_count;
  const Index warp_columns = Index{warp_lanes} * request.column_width;

  if (!request.has_staged_columns || reduction.reduced.rank() != 1 ||
      reduction.kept[0].stride[0] != 1 ||
      width < std::max(warp_columns, reduction.size().shrunk_count(
                                         reduction.tuned.few_rows.least_staged_width)) ||
      reduction.outputs <
          Index{reduction.limits.multiprocessors} * tuning.block_threads * request.column_width ||
      rows > reduction.tuned.few_rows.staged_rows || rows < reduce_packs_per_step ||
      reduction.size().is_below(reduction.tuned.few_rows.least_staged_elements) ||
      are_rows_aligned(reduction, request.column_width))
    return std::nullopt;

  StagedColumnsGeometry columns;
  const Cut equal_tiles = cut_in_pieces(
      width, divide_up(width, Index{tuning.block_threads} * request.column_width), warp_lanes);
  columns.columns = cut_by_size(width, std::max(equal_tiles.tile, warp_columns));
  columns.column_tiles = divider_for(columns.columns.tiles);
  const Index tile_width = std::min(columns.columns.tile, width);
  const Index least_pitch = tile_width + request.pack_width - 1;
  columns.pitch =
      static_cast<int>(least_pitch + ((reduction.reduced[0].stride[0] - least_pitch) & (line - 1)));

  const Cut matrices = cut_by_size(reduction.outputs / width, 1);
  const Index tiles = matrices.tiles * columns.columns.tiles;
  const int wanted_bytes = std::min(tuning.block_threads * staged_column_bytes_per_thread,
                                    reduction.limits.max_shared_bytes / 6);
  const Index round = round_up(divide_up(std::max(wanted_bytes / element_size, 1), columns.pitch),
                               reduce_packs_per_step);
  const int both_buffers = 2 * staged_bytes(round * columns.pitch, element_size);
  // One full wave: with room to spare, the device spreads blocks unevenly.
  const Index resident =
      Index{reduction.limits.multiprocessors} *
      std::min(tuning.blocks_per_multiprocessor, resident_blocks(reduction, both_buffers));
  const Index splits =
      choose_splits(reduction, tiles, rows / reduce_packs_per_step, resident / tiles);
  columns.rows = cut_in_pieces(rows, splits, rows / splits >= round ? reduce_packs_per_step : 1);
  // Rows that both buffers could hold go into one.
  const int buffers = columns.rows.tile > 2 * round ? 2 : 1;
  columns.staged_rows = static_cast<int>(buffers == 2 ? round : columns.rows.tile);
  columns.buffer_bytes = staged_bytes(Index{columns.staged_rows} * columns.pitch, element_size);
  columns.tiles = tiles * columns.rows.tiles;
  return Reading<StagedColumnsGeometry>{
      .arguments = columns,
      .kernel = "reduce_staged_columns",
      .threads = static_cast<int>(divide_up(tile_width, warp_columns) * warp_lanes),
      .cuts = {columns.columns, columns.rows, matrices},
      .splits = columns.rows.tiles,
      .depth = columns.rows.tile / reduce_packs_per_step + Index{2} * reduce_packs_per_step,
      .shared_bytes = buffers * columns.buffer_bytes};
}

}  // namespace assay::detail
