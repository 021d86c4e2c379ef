// The plan for the row-wise kernel that gives each lane a few aligned packs of a row, or a few
// single elements.
#include "staging.hpp"

namespace assay::detail {
namespace {

Index lanes_holding(Index items, Index each) {
  return Index{1} << log2_at_least(divide_up(items, each));
}

bool are_packs_fastest(const Reduction& reduction, Index packs) {
  const InputSize size = reduction.size();
  if (!reduction.request.takes_weights)
    return packs > 1 || size.fits_cache() || !is_dense_pair(reduction);
  return size.element_size > 2 || size.twice().fits_cache() ||
         packs <= reduction.tuned.rowwise_packs.most_uncached_packs_with_weights;
}

Index lanes_for_packs(const Reduction& reduction, Index packs) {
  const RowwisePacksTuning& tuned = reduction.tuned.rowwise_packs;
  const InputSize size = reduction.size();
  const auto holding = [&](Index each) { return lanes_holding(packs, each); };
  const Index most_lanes = Index{2} * reduction.tuning.block_threads;
  if (packs <= 2 || (size.is_below_bytes(tuned.most_bytes_in_single_packs) &&
                     holding(1) <= std::min(tuned.most_lanes_of_single_packs, most_lanes)))
    return holding(1);
  const bool is_small = size.is_below_bytes(tuned.most_small_bytes);
  const Index each =
      is_small && reduction.request.takes_weights ? most_hasty_packs : tuned.lane_packs;
  const Index lanes = std::max(holding(each), std::min(holding(2), tuned.least_lanes));
  const Index most_wanted = is_small            ? most_lanes
                            : size.fits_cache() ? warp_lanes
                                                : tuned.most_uncached_lanes;
  return lanes > std::min(most_wanted, most_lanes) ? holding(most_lane_packs) : lanes;
}

bool are_singles_fastest(const Reduction& reduction) {
  const RowwisePacksTuning& tuned = reduction.tuned.rowwise_packs;
  const InputSize size = reduction.size();
  if (reduction.reduced_count < tuned.shortest_row_of_singles ||
      !are_all_rows_contiguous(reduction))
    return false;
  if (size.element_size == sizeof(double)) return true;
  if (reduction.reduced_count > tuned.longest_row_of_many_singles)
    return size.is_below(tuned.most_elements_in_long_rows);
  if (!is_dense_pair(reduction)) return true;
  return size.is_below(may_pad_rows(reduction)  ? tuned.most_elements_in_padded_rows
                       : size.element_size == 2 ? tuned.most_narrow_elements
                                                : tuned.most_float_elements);
}

Index lanes_for_singles(const Reduction& reduction) {
  const RowwisePacksTuning& tuned = reduction.tuned.rowwise_packs;
  const Index fewest = lanes_holding(reduction.reduced_count, most_lane_elements);
  const bool is_small = reduction.size().is_below(tuned.most_few_single_elements);
  return fewest < (is_small ? warp_lanes : tuned.least_lanes_of_singles) ? 2 * fewest : fewest;
}

Index threads_for(const Reduction& reduction, Index lanes, bool packed) {
  const RowwisePacksTuning& tuned = reduction.tuned.rowwise_packs;
  const InputSize size = reduction.size();
  const Index block = reduction.tuning.block_threads;
  const Index least = std::max(std::min(tuned.threads, block), lanes);
  if (packed && size.is_below_bytes(tuned.most_small_bytes)) return least;
  const Index row_bytes = reduction.reduced_count * size.element_size;
  const bool saves_to_memory =
      !size.fits_cache() && row_bytes >= tuned.least_long_row_bytes &&
      std::ranges::any_of(reduction.request.companions, &Companion::is_written);
  const Index bytes = saves_to_memory ? tuned.block_bytes_with_statistics : tuned.block_bytes;
  const Index for_work = Index{1} << log2_at_most(bytes * lanes / row_bytes);
  return std::max(least, std::min(for_work, packed ? 2 * block : block));
}

// Each form is a compiled kernel, and so has a name of its own.
const char* name_of(const PacksForm& form) {
  constexpr std::array hasty{"rowwise_packs, 1 hasty", "rowwise_packs, 2 hasty"};
  constexpr std::array packed{"rowwise_packs, 1", "rowwise_packs, 2", "rowwise_packs, 3",
                              "rowwise_packs, 4"};
  constexpr std::array single{"rowwise_packs, 3 elements", "rowwise_packs, 4 elements",
                              "rowwise_packs, 5 elements", "rowwise_packs, 6 elements",
                              "rowwise_packs, 7 elements", "rowwise_packs, 8 elements"};
  if (!form.packed) return single.at(form.lane_packs - fewest_lane_elements);
  return form.is_hasty ? hasty.at(form.lane_packs - 1) : packed.at(form.lane_packs - 1);
}

}  // namespace

std::optional<Reading<PacksRowwiseGeometry>> plan_rowwise_packs(const Reduction& reduction) {
  const RowwisePacksTuning& tuned = reduction.tuned.rowwise_packs;
  const ReduceRequest& request = reduction.request;
  if (request.is_batch_invariant || !reduction.has_narrow_counts()) return std::nullopt;
  const InputSize size = reduction.size();
  const bool packed = are_whole_aligned_packs(reduction);
  const int width = packed ? request.pack_width : 1;
  const Index packs = reduction.reduced_count / width;
  if (!(packed ? are_packs_fastest(reduction, packs) : are_singles_fastest(reduction)))
    return std::nullopt;

  const Index lanes = packed ? lanes_for_packs(reduction, packs) : lanes_for_singles(reduction);
  const bool is_small = size.is_below_bytes(tuned.most_small_bytes);
  const auto lane_packs = static_cast<int>(divide_up(packs, lanes));
  const PacksForm form{
      packed, lane_packs,
      packed && request.takes_weights && lane_packs <= (is_small ? most_hasty_packs : 1)};
  const Index block = reduction.tuning.block_threads;
  const Index threads = threads_for(reduction, lanes, packed);
  const Cut rows = cut_by_size(reduction.outputs, threads / lanes);
  if (!form.exists(request.takes_weights) || threads > 2 * block ||
      rows.tiles > reduction.limits.max_blocks)
    return std::nullopt;

  PacksRowwiseGeometry geometry{.count = static_cast<int>(rows.extent),
                                .tile = static_cast<int>(rows.tile),
                                .length = static_cast<int>(reduction.reduced_count),
                                .lanes = static_cast<int>(lanes),
                                .lanes_log2 = log2_at_most(lanes),
                                .longer_lanes = static_cast<int>((packs - 1) % lanes + 1),
                                .form = form};
  if (!reduction.narrow_steps(reduction.kept[0], 1, geometry.row_bytes)) return std::nullopt;
  const bool reads_ahead = is_dense_matrix(reduction, 0) &&
                           geometry.length * size.element_size >= tuned.least_long_row_bytes;
  reduction.operands[0].read_ahead_bytes =
      reads_ahead ? size.read_ahead_bytes(tuned.read_ahead_bytes) : 0;
  return Reading<PacksRowwiseGeometry>{.arguments = geometry,
                                       .kernel = name_of(form),
                                       .threads = static_cast<int>(threads),
                                       .cuts = {rows},
                                       .depth = form.lane_packs + width + group_depth,
                                       .elements_per_item = reduction.reduced_count};
}

}  // namespace assay::detail
