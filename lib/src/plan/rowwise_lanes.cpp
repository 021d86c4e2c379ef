// The plans that give each row a group of lanes, whose packs count from the row's start.
#include "staging.hpp"

namespace assay::detail {
namespace {

// For example, 96 packs take 16 lanes with 6 each, and 6 packs take 4 lanes, so that a warp's loads
// use whole sectors. Only the length and Tuning::block_threads may enter: they decide a row's bits.
int lanes_log2_for_length(const Reduction& reduction) {
  constexpr Index least_lanes = 4;
  const Index packs = reduction.reduced_count / reduction.request.pack_width;
  return std::min(std::max(log2_at_least(divide_up(packs, held_packs)),
                           log2_at_most(std::min(packs, least_lanes))),
                  log2_at_most(Index{2} * reduction.tuning.block_threads));
}

struct RowsOfABlock {
  Cut rows;
  int threads;
};

RowsOfABlock rows_of_a_block(const Reduction& reduction, int lanes_log2) {
  const Index block =
      std::min<Index>(reduction.tuned.rowwise.held_threads, reduction.tuning.block_threads);
  const Index rows = std::clamp<Index>(block >> lanes_log2, 1, reduction.outputs);
  const Index threads = round_up(rows << lanes_log2, warp_lanes);
  return {cut_by_size(reduction.outputs, threads >> lanes_log2), static_cast<int>(threads)};
}

// Two packs are folded at a time, then a last one and the part of one.
Index depth_with(const Reduction& reduction, int lanes_log2) {
  const Index pair = Index{2} * reduction.request.pack_width;
  return (reduction.reduced_count / pair >> lanes_log2) + 2 + pair + group_depth;
}

// Than shared memory, which wins only where its barriers are hidden by many waves of blocks. But
// weights make the staged kernel's flat packs costly.
bool are_registers_faster(const Reduction& reduction) {
  const Index packs = reduction.reduced_count / reduction.request.pack_width;
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  if (reduction.outputs < reduction.limits.multiprocessors &&
      packs > tuned.most_held_packs_of_few_rows)
    return false;
  return !is_dense_pair(reduction) || reduction.size().fits_cache() ||
         reduction.request.takes_weights;
}

}  // namespace

bool are_whole_aligned_packs(const Reduction& reduction) {
  return are_all_rows_contiguous(reduction) && reduction.are_rows_whole_packs(0) &&
         reduction.are_rows_whole_packs(1) && reduction.are_rows_whole_packs(weight_place) &&
         reduction.are_rows_whole_packs(bias_place);
}

std::optional<Reading<HeldRowwiseGeometry>> plan_held(const Reduction& reduction) {
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const Index packs = reduction.reduced_count / reduction.request.pack_width;
  int lanes_log2 = lanes_log2_for_length(reduction);
  if (!are_whole_aligned_packs(reduction) || packs > Index{held_packs} << lanes_log2)
    return std::nullopt;
  if (!reduction.request.is_batch_invariant) {
    if (!are_registers_faster(reduction)) return std::nullopt;
    const Index to_fill_device = tuned.held_threads_to_fill(reduction.request.combines_at_a_cost) *
                                 reduction.limits.multiprocessors / reduction.outputs;
    const Index least = std::clamp(
        packs / tuned.least_held_packs(reduction.request.combines_at_a_cost),
        tuned.least_held_lanes / (packs > held_packs ? 1 : 2), 2 * tuned.least_held_lanes);
    const Index wanted =
        std::min<Index>(std::max(to_fill_device, least), reduction.tuning.block_threads);
    lanes_log2 = std::max(log2_at_least(divide_up(packs, held_packs)),
                          log2_at_most(std::min(wanted, packs)));
  }
  const auto [rows, threads] = rows_of_a_block(reduction, lanes_log2);
  return Reading<HeldRowwiseGeometry>{
      .arguments = {rows, static_cast<int>(reduction.reduced_count), lanes_log2},
      .kernel = "rowwise_held",
      .threads = threads,
      .cuts = {rows},
      .depth = depth_with(reduction, lanes_log2),
      .elements_per_item = reduction.reduced_count};
}

Reading<StridedRowwiseGeometry> plan_fixed_order(const Reduction& reduction) {
  const Index length = reduction.reduced_count;
  const int lanes_log2 = lanes_log2_for_length(reduction);
  const auto [rows, threads] = rows_of_a_block(reduction, lanes_log2);
  return {.arguments = {.rows = {.rows = rows,
                                 .segments = {},
                                 .elements = cut_by_size(length, length),
                                 .pieces = {},
                                 .row_lanes_log2 = lanes_log2},
                        .writes_packs = are_all_rows_contiguous(reduction),
                        .has_fixed_order = true},
          .kernel = "rowwise_strided",
          .threads = threads,
          .cuts = {rows},
          .depth = depth_with(reduction, lanes_log2),
          .elements_per_item = length};
}

}  // namespace assay::detail
