// The plan for the reduction of rows that their lanes hold in registers.
#include "reduction.hpp"

namespace assay::detail {
namespace {

bool is_in_packs(const Reduction& reduction) {
  return reduction.reduced[0].stride[0] == 1 && reduction.are_rows_whole_packs(0);
}

struct Job {
  const Reduction& reduction;
  const HeldRowsTuning& tuned = reduction.tuned.held_rows;
  InputSize size = reduction.size();
  bool is_interleaved = reduction.are_neighbours_outputs();
  bool packed = !is_interleaved && is_in_packs(reduction);
  const HeldRowsTuning::ByItem& by_item = is_interleaved ? tuned.interleaved
                                          : packed       ? tuned.packs
                                                         : tuned.singles;
  Index width = packed ? reduction.request.pack_width : 1;
  Index items = reduction.reduced_count / width;  // of a row

  [[nodiscard]] Index lanes_holding(Index each) const {
    const Index lanes = divide_up(items, each);
    return is_interleaved ? lanes : Index{1} << log2_at_least(lanes);
  }
};

// For rows in packs whose arithmetic would otherwise limit their size.
bool gains_at_any_size(const Job& job) {
  const HeldRowsTuning& tuned = job.tuned;
  const bool is_light = !job.reduction.request.combines_at_a_cost && !job.size.fits_cache();
  return job.packed && job.items >= tuned.least_gaining_packs &&
         job.items <= (is_light ? tuned.most_uncached_narrow_packs : tuned.most_gaining_packs);
}

Index most_elements(const Job& job) {
  const int element_size = job.size.element_size;
  const Index most_packs = job.reduction.is_short_of_instructions() && !job.size.fits_cache()
                               ? job.tuned.most_uncached_narrow_packs
                               : job.tuned.most_packs;
  if (job.packed && job.items > most_packs) return job.tuned.most_elements_in_more_packs;
  // Two passes save the most where a total has four numbers.
  if (job.reduction.request.accumulator_size >= 4 * std::max(element_size, 4)) {
    return element_size == 8 && !job.packed && !job.is_interleaved
               ? job.tuned.most_elements_in_double_singles_of_var
               : job.by_item.most_elements_of_var;
  }
  const bool is_bound_by_arithmetic =
      element_size == 2 ||
      (element_size == 4 && job.packed && job.reduction.request.combines_at_a_cost);
  return is_bound_by_arithmetic && !gains_at_any_size(job) ? job.by_item.most_narrow_elements
                                                           : job.by_item.most_elements;
}

bool is_fastest(const Job& job) {
  const Reduction& reduction = job.reduction;
  const HeldRowsTuning& tuned = job.tuned;
  const Index length = reduction.reduced_count;
  const bool has_columns_enough =
      reduction.kept[0].extent >= tuned.least_columns &&
      (length <= tuned.longest_column_of_few ||
       reduction.outputs >=
           job.size.shrunk_count(tuned.columns_to_fill) * reduction.limits.multiprocessors);
  return length >= (job.size.is_below(job.by_item.most_tiny_elements)
                        ? tuned.shortest_tiny_row(reduction.request.combines_at_a_cost)
                        : job.by_item.shortest_row) &&
         (!job.is_interleaved || has_columns_enough) && job.size.is_below(most_elements(job)) &&
         (length > tuned.longest_scattered_row || !has_scattered_outputs(reduction));
}

Index lanes_of_a_row(const Job& job) {
  const HeldRowsTuning::ByItem& by_item = job.by_item;
  const int wanted_form = job.size.is_below(by_item.most_elements_in_few_items)    ? 0
                          : job.size.is_below(by_item.most_elements_in_some_items) ? 1
                                                                                   : 2;
  const bool wants_few_lanes = job.packed && job.reduction.request.combines_at_a_cost &&
                               !job.size.is_below(job.tuned.least_elements_in_few_lanes);
  int place = 0;
  Index lanes = 0;
  for (const HeldForm& form : held_forms) {
    if (form.packed != job.packed || place++ < wanted_form) continue;
    lanes = job.lanes_holding(form.items);
    if (lanes <= (wants_few_lanes ? job.tuned.few_lanes : by_item.wanted_lanes)) break;
  }
  return lanes;
}

// Each load of a warp then touches 16 lines or more. Narrow elements have arithmetic to hide that.
bool reads_a_line_for_each_row(const Job& job, Index lanes) {
  return job.packed && job.size.element_size > 2 && lanes <= 2 && divide_up(job.items, lanes) == 4;
}

// Each form is a compiled kernel, and so has a name of its own.
constexpr std::array<const char*, std::size(held_forms)> names{
    "reduce_held, 4 elements", "reduce_held, 8 elements", "reduce_held, 16 elements",
    "reduce_held, 2",          "reduce_held, 3",          "reduce_held, 4",
    "reduce_held, 6"};

}  // namespace

std::optional<Reading<HeldRowsGeometry>> plan_held_rows(const Reduction& reduction) {
  const ReduceRequest& request = reduction.request;
  if (!request.has_held_rows || reduction.reduced.rank() != 1 || !reduction.has_narrow_counts())
    return std::nullopt;
  const Job job{reduction};
  if (!is_fastest(job)) return std::nullopt;
  Index lanes = lanes_of_a_row(job);
  if (reads_a_line_for_each_row(job, lanes)) {
    if (job.size.is_below(job.tuned.most_elements_in_rows_of_a_line)) {
      lanes *= 2;
    } else if (lanes > 1) {
      return std::nullopt;
    }
  }
  const bool is_interleaved = job.is_interleaved && lanes > 1;
  const Index row_bytes = reduction.reduced_count * job.size.element_size;
  const auto are_blocks_too_small = [&](Index rows) {
    return rows * row_bytes < job.size.shrunk_count(job.tuned.least_block_bytes) &&
           reduction.outputs / rows >
               job.tuned.small_blocks_to_fill * reduction.limits.multiprocessors;
  };
  Index wanted_threads = std::min<Index>(job.by_item.threads, reduction.tuning.block_threads);
  while (wanted_threads < Index{2} * reduction.tuning.block_threads &&
         are_blocks_too_small(std::max<Index>(wanted_threads / lanes, 1)))
    wanted_threads *= 2;
  const Index tile = is_interleaved ? warp_lanes : std::max<Index>(wanted_threads / lanes, 1);
  const Index items = divide_up(job.items, lanes);
  const auto* const form = std::ranges::find_if(held_forms, [&](const HeldForm& each) {
    return each.packed == job.packed && each.items >= items;
  });
  const Index lane_bytes = reduction.reduced[0].stride[0] * job.width * job.size.element_size;
  const Cut rows = cut_by_size(reduction.outputs, tile);
  const Index threads = tile * lanes;
  if (form == std::end(held_forms) || (is_interleaved && are_blocks_too_small(tile)) ||
      threads > Index{2} * reduction.tuning.block_threads ||
      std::abs(lane_bytes) * lanes > INT32_MAX || rows.tiles > reduction.limits.max_blocks)
    return std::nullopt;
  const double share = 1 / static_cast<double>(reduction.reduced_count);
  return Reading<HeldRowsGeometry>{
      .arguments = {.count = static_cast<int>(rows.extent),
                    .tile = static_cast<int>(tile),
                    .lanes = static_cast<int>(lanes),
                    .is_interleaved = is_interleaved,
                    .row_shift = is_interleaved ? 0 : log2_at_most(lanes),
                    .lane_shift = is_interleaved ? log2_at_most(tile) : 0,
                    .lane_mask = is_interleaved ? -1 : static_cast<int>(lanes - 1),
                    .most_items = static_cast<int>(items),
                    .longer_lanes = static_cast<int>((job.items - 1) % lanes + 1),
                    .lane_bytes = static_cast<int>(lane_bytes),
                    .step_bytes = static_cast<int>(lane_bytes * lanes),
                    .share = static_cast<float>(share),
                    .fine_share = share,
                    .form = *form},
      .kernel = names[form - std::begin(held_forms)],
      .threads = static_cast<int>(threads),
      .cuts = {rows},
      .depth = items * job.width + (is_interleaved ? lanes : group_depth),
      // A number for each thread in the first pass, and a total in the last.
      .shared_bytes = is_interleaved ? most_interleaved_lanes * warp_lanes *
                                           (int{sizeof(double)} + request.accumulator_size)
                                     : 0,
      .elements_per_item = reduction.reduced_count};
}

}  // namespace assay::detail
