// The plans for the row-wise kernel that gives a strip of columns to a block or a cluster.
#include "rowwise_lie.hpp"
#include "strip_steps.hpp"

namespace assay::detail {
namespace {

// A batch of totals takes nine roundings, and a block's tree up to five batches.
constexpr Index deepest_tree = Index{9} * 5;

struct Layout {
  StripStep step;
  Cut pieces;  // in steps
  Index cost = 0;

  [[nodiscard]] Index slot_bytes() const {
    return pieces.tile * step.threads() * widest_load_bytes;
  }
};

struct Job {
  const Reduction& reduction;
  Matrices matrices{reduction};
  const RowwiseStripsTuning& tuned = reduction.tuned.rowwise_strips;
  InputSize size = reduction.size();
  Index width = reduction.request.pack_width;

  // Of the totals and the functors.
  [[nodiscard]] Index cell_bytes(const StripStep& step) const {
    return (step.rows + 1) * matrices.columns_of(step) * reduction.request.accumulator_size;
  }
  [[nodiscard]] Index tiles(const Layout& layout) const {
    return matrices.count() * matrices.strips(layout.step).tiles * layout.pieces.tiles;
  }
  // Rows that are moved back may reach a little further, or may not. A last piece or strip that had
  // only that reach could be idle.
  [[nodiscard]] bool has_idle_piece(const Layout& layout) const {
    return (layout.pieces.tiles - 1) * layout.pieces.tile * layout.step.rows >=
           reduction.reduced_count;
  }
  [[nodiscard]] bool has_idle_strip(const StripStep& step) const {
    const Cut strips = matrices.strips(step);
    return step.halo_lanes == 0 && (strips.tiles - 1) * strips.tile >= matrices.columns();
  }
  // Its counts fit an int. It covers no more than twice the input and has no idle block, as the
  // laws of plans ask.
  [[nodiscard]] bool is_valid(const Layout& layout) const {
    const Index covered =
        matrices.strips(layout.step).extent * layout.pieces.extent * layout.step.rows;
    return tiles(layout) <= most_counted && matrices.offsets_fit(layout.step) &&
           covered <= 2 * matrices.columns() * reduction.reduced_count && !has_idle_piece(layout) &&
           !has_idle_strip(layout.step);
  }
};

bool suits_strips(const Job& job) {
  const Reduction& reduction = job.reduction;
  const RowwiseStripsTuning& tuned = job.tuned;
  const Index rows = reduction.reduced_count;
  const Index columns = job.matrices.columns();
  const int element_size = job.size.element_size;
  const bool is_long = rows >= job.size.shrunk_count(tuned.shortest_long_column);
  // The rest of a line would be another block's, unless the next columns or rows fill it.
  const Index most_span = tuned.most_span_factor * columns;
  const bool uses_its_lines = reduction.kept[0].extent * element_size >= line_bytes ||
                              (job.matrices.input_span() < most_span &&
                               (columns * element_size >= line_bytes ||
                                std::abs(reduction.reduced[0].stride[0]) < most_span));
  // In f64 the exponentials are the work, and a halo or a tree adds to them.
  const bool is_plain = job.matrices.are_rows_aligned(job.width) &&
                        columns >= job.size.shrunk_count(tuned.least_double_columns);
  // Any other input passes through registers on its way to shared memory.
  const bool is_copied = job.matrices.input(false) == StripInput::aligned;
  const Index least_when_long = rows >= job.size.shrunk_count(tuned.shortest_very_long_column)
                                    ? tuned.least_elements_in_very_long_columns
                                    : tuned.least_elements_in_long_columns;
  const bool is_many = !job.size.is_below(tuned.least_elements);
  return columns > 1 && rows >= tuned.least_rows && uses_its_lines &&
         (element_size < 8 || is_plain) &&
         rows * columns * element_size >= job.size.shrunk_count(tuned.least_matrix_bytes) &&
         (is_copied && is_long ? !job.size.is_below(least_when_long)
          : is_copied          ? is_many
                      : is_many && rows >= job.size.shrunk_count(tuned.shortest_shifted_column));
}

Index cost_of(const Job& job, const Layout& layout) {
  constexpr Index register_threads = 2 * most_strip_threads;
  const auto& costs = job.size.element_size == 2 ? job.tuned.narrow : job.tuned.wide;
  const StripStep& step = layout.step;
  const DeviceLimits& limits = job.reduction.limits;
  const Index resident =
      std::min(register_threads / step.threads(),
               (limits.max_shared_bytes + static_shared_reserve) /
                   (layout.slot_bytes() + job.cell_bytes(step) + static_shared_reserve));
  const Index tiles = job.tiles(layout);
  const Index places = layout.pieces.tile * step.threads() * job.width;
  const Index used = divide_up(job.size.count, tiles);
  const Index wave = resident * limits.multiprocessors;
  const Index for_width = step.is_flat
                              ? costs.flat
                              : (step.halo_lanes > 0 ? costs.one_haloed_pack : costs.one_pack) /
                                    (step.lanes - 2 * step.halo_lanes);
  return costs.idle_places * (places - used) / used + costs.one_step / layout.pieces.tile +
         (layout.pieces.tiles > 1 ? costs.cluster : 0) + costs.cluster_block * layout.pieces.tiles +
         costs.one_block / resident + costs.one_warp * warp_lanes / (resident * step.threads()) +
         for_width + costs.one_wave * wave / std::max(tiles, wave);
}

// The fewest pieces of which a multiprocessor holds `resident`.
std::optional<Layout> hold(const Job& job, const StripStep& step, Index resident) {
  const Reduction& reduction = job.reduction;
  const Index room = (reduction.limits.max_shared_bytes + static_shared_reserve) / resident -
                     static_shared_reserve - job.cell_bytes(step);
  const Index steps = std::min(room / (step.threads() * widest_load_bytes), job.tuned.most_steps);
  const Index length = job.matrices.steps_down(step);
  if (steps < 1 || length > steps * reduction.largest_cluster()) return std::nullopt;
  Layout layout{step, cut_in_pieces(length, divide_up(length, steps), 1)};
  if (!job.is_valid(layout)) return std::nullopt;
  layout.cost = cost_of(job, layout);
  return layout;
}

std::optional<Layout> cheapest_held(const Job& job) {
  std::optional<Layout> best;
  const auto consider = [&](const std::optional<StripStep>& step) {
    if (!step) return;
    for (const Index resident : {2, 3, 4, 6}) {
      const auto layout = hold(job, *step, resident);
      if (layout && (!best || layout->cost < best->cost)) best = layout;
    }
  };
  const Index block = job.reduction.tuning.block_threads;
  // Neighbouring strips that are not aligned both read the sector between them.
  const bool is_in_sectors = job.matrices.are_rows_aligned(sector_bytes / job.size.element_size);
  const Index least_packs = job.matrices.input(false) != StripInput::aligned
                                ? job.tuned.least_shifted_packs
                            : is_in_sectors ? job.tuned.least_packs
                                            : job.tuned.least_unaligned_packs;
  for (const Index threads : {block / 2, block}) {
    if (job.matrices.columns() <= job.tuned.most_flat_packs * job.width)
      consider(job.matrices.flat_step(threads));
    for (Index packs = least_packs; packs <= job.tuned.most_packs; packs *= 2)
      consider(job.matrices.step_in_strips(threads, packs, true));
  }
  return best;
}

// The columns kernel is as fast for aligned packs, and needs no reduction of its own.
std::optional<Layout> with_given_functors(const Job& job) {
  const Reduction& reduction = job.reduction;
  if (job.size.element_size == 8 || are_columns_packed(reduction) || !can_be_permuted(reduction) ||
      job.size.is_below(job.tuned.least_elements_in_long_columns))
    return std::nullopt;
  const Index threads = reduction.tuning.block_threads;
  auto step = job.matrices.columns() <= job.tuned.most_flat_packs * job.width
                  ? job.matrices.flat_step(threads)
                  : std::nullopt;
  for (Index packs = job.tuned.given_packs; !step || job.has_idle_strip(*step); packs -= 2) {
    step = job.matrices.step_in_strips(threads, packs, false);
    if (!step || packs <= 2) return std::nullopt;
  }
  const Index length = job.matrices.steps_down(*step);
  const Index most_steps =
      std::min(job.tuned.given_steps,
               reduction.limits.max_shared_bytes / 2 / (step->threads() * widest_load_bytes));
  for (Index steps = most_steps; steps > 0; --steps) {
    const Layout layout{*step, cut_in_pieces(length, divide_up(length, steps), 1)};
    if (job.is_valid(layout)) return layout;
  }
  return std::nullopt;
}

Reading<StripsRowwiseGeometry> reading_of(const Job& job, const Layout& layout,
                                          bool is_given_functors) {
  const Matrices& matrices = job.matrices;
  const StripStep& step = layout.step;
  const Cut strips = matrices.strips(step);
  return {.arguments = {.tiles = static_cast<int>(job.tiles(layout)),
                        .pieces = divider_for(layout.pieces.tiles),
                        .strips = divider_for(strips.tiles),
                        .lanes = divider_for(step.lanes),
                        .row_lanes = static_cast<int>(step.row_lanes()),
                        .steps = static_cast<int>(layout.pieces.tile),
                        .step_rows = divider_for(step.rows),
                        .step_columns = divider_for(matrices.columns_of(step)),
                        .rows = static_cast<int>(job.reduction.reduced_count),
                        .columns = static_cast<int>(matrices.columns()),
                        .strip_columns = static_cast<int>(strips.tile),
                        .alignment = static_cast<int>(step.alignment),
                        .halo_lanes = static_cast<int>(step.halo_lanes),
                        .is_flat = step.is_flat,
                        .input = matrices.input(step.is_flat),
                        .locates_packs = matrices.locates_packs(step.is_flat),
                        .is_given_functors = is_given_functors,
                        .functors = job.reduction.request.workspace,
                        .cells_offset = static_cast<int>(layout.slot_bytes()),
                        .first_matrix_axis = 1 + matrices.column_axes(),
                        .extents = job.reduction.geometry.extents},
          .kernel = "rowwise_strips",
          .threads = static_cast<int>(step.threads()),
          .cuts = {cut_by_size(matrices.count(), 1), strips, layout.pieces},
          .depth = layout.pieces.tile + std::min(step.rows, deepest_tree) + group_depth +
                   layout.pieces.tiles,
          .shared_bytes = static_cast<int>(layout.slot_bytes() +
                                           (is_given_functors ? 0 : job.cell_bytes(step))),
          .elements_per_item = is_given_functors ? 0 : step.rows};
}

}  // namespace

std::optional<Reading<StripsRowwiseGeometry>> plan_rowwise_strips(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  // In place, a halo would be read while its neighbour replaces it.
  if (request.takes_weights || request.is_batch_invariant || request.is_in_place ||
      !reduction.has_narrow_counts() || lie_of(reduction) != Lie::across)
    return std::nullopt;
  const Job job{reduction};
  if (!suits_strips(job)) return std::nullopt;
  const std::optional<Layout> held = cheapest_held(job);
  if (held && held->cost <= job.tuned.most_cost) return reading_of(job, *held, false);
  if (const auto given = with_given_functors(job)) return reading_of(job, *given, true);
  return std::nullopt;
}

}  // namespace assay::detail
