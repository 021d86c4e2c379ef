// The plan for the row-wise kernel that gives a row to a block or a cluster.
#include "staging.hpp"

namespace assay::detail {
namespace {

// Beyond this many times what is staged, splitting a row across blocks is as fast.
constexpr Index longest_row_in_stagings = 4;

// A row in as many pieces as a cluster should have blocks: enough that several blocks share a
// multiprocessor, and more if few rows would leave the device idle.
Cut cut_for_cluster(const Reduction& reduction) {
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  const Index most = reduction.largest_cluster();
  const Index to_fill_device =
      std::min(reduction.limits.multiprocessors / reduction.outputs, length / round_of(reduction));
  // Blocks that wait for each other cost a tenth of the speed, so a row that fits mostly stays
  // whole.
  const bool takes_weights = reduction.request.takes_weights;
  const bool stays_whole =
      length <= most_staged(reduction) && reduction.outputs >= reduction.limits.multiprocessors &&
      (!takes_weights || length * element_size <= tuned.most_whole_row_bytes_with_weights);
  const Index piece_bytes =
      takes_weights ? tuned.piece_bytes_with_weights(reduction.request.combines_at_a_cost)
                    : tuned.piece_bytes;
  const Index to_fit = stays_whole ? 1 : divide_up(length, piece_bytes / element_size);
  for (Index pieces = std::min(std::max(to_fit, to_fill_device), most);; --pieces) {
    const Cut cut = cut_in_pieces(length, pieces, line_bytes / element_size);
    if (pieces == 1 || length - (cut.tiles - 1) * cut.tile >= reduction.request.pack_width)
      return cut;
  }
}

// Blocks that wait for each other keep memory busy only if they have plenty on its way.
std::optional<Reading<LongRowwiseGeometry>> plan_partly_held(const Reduction& reduction) {
  const RowwiseTuning& tuned = reduction.tuned.rowwise;
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  const int threads = std::min(reduction.tuning.block_threads, tuned.partly_held_threads);
  const Index held = Index{long_held_packs} * threads * width;
  const InputSize size = reduction.size();
  if (!reduction.request.has_clusters || size.fits_cache() || !are_whole_aligned_packs(reduction) ||
      length <= size.shrunk_count(most_staged(reduction)) || reduction.request.takes_weights)
    return std::nullopt;
  const Index wanted =
      divide_up(length, held + size.shrunk_count(tuned.partly_held_staged_bytes / element_size));
  const Cut pieces = cut_in_pieces(length, std::min(wanted, reduction.largest_cluster()),
                                   line_bytes / element_size);
  if (length - (pieces.tiles - 1) * pieces.tile <= held ||
      pieces.tile - held > most_staged(reduction))
    return std::nullopt;
  reduction.operands[0].read_ahead_bytes =
      size.read_ahead_bytes(tuned.partly_held_read_ahead_bytes);
  return Reading<LongRowwiseGeometry>{
      .arguments = {LongRow::partly_held, reduction.outputs * pieces.tiles, pieces,
                    divider_for(pieces.tiles)},
      .kernel = "rowwise_long partly held",
      .threads = threads,
      .cuts = {cut_by_size(reduction.outputs, 1), pieces},
      .depth = divide_up(pieces.tile / width, threads) + width + group_depth +
               log2_at_least(pieces.tiles),
      .shared_bytes = staged_bytes(pieces.tile - held, element_size)};
}

}  // namespace

std::optional<Reading<LongRowwiseGeometry>> plan_rowwise_long(const Reduction& reduction) {
  const int width = reduction.request.pack_width;
  const int element_size = reduction.request.output.element_size;
  const Index length = reduction.reduced_count;
  if (!are_all_rows_contiguous(reduction) ||
      length < reduction.tuned.rowwise.least_long_packs * width)
    return std::nullopt;
  if (const auto partly_held = plan_partly_held(reduction)) return partly_held;
  const Index room = most_staged(reduction) / width * width;
  Cut pieces = cut_for_cluster(reduction);
  if (pieces.tiles == 1 || pieces.tile > room) pieces = cut_by_size(length, length);
  const Index staged = std::min(pieces.tile, room);
  // A few long rows are better split over the whole device, though that takes two launches.
  const bool is_cluster = pieces.tiles > 1;
  const Index blocks = reduction.outputs * pieces.tiles;
  const Index multiprocessors = reduction.limits.multiprocessors;
  const bool is_better_split =
      is_cluster ? pieces.tile > round_of(reduction) && 2 * blocks < multiprocessors
                 : pieces.tile > 2 * round_of(reduction) && blocks < multiprocessors;
  if (is_better_split || pieces.tile > longest_row_in_stagings * staged) return std::nullopt;

  const int shared_bytes = staged_bytes(staged, element_size);
  const auto resident = resident_blocks(reduction, shared_bytes);
  const int block = reduction.tuning.block_threads;
  // Weights come from cache with nothing else in flight, which takes more threads to hide.
  const int most =
      is_cluster && !reduction.request.takes_weights && blocks > 2 * multiprocessors && resident > 3
          ? std::min(block, reduction.tuned.rowwise.cluster_threads)
          : block;
  const int threads = resident < (is_cluster ? 3 : 4)
                          ? 2 * block
                          : std::clamp(1 << log2_at_most(staged / width / 2), warp_lanes, most);
  const bool is_reread = staged < pieces.tile;
  const int edge_packs = is_reread ? 5 : 2;
  return Reading<LongRowwiseGeometry>{
      .arguments = {is_reread ? LongRow::partly_reread : LongRow::staged, blocks, pieces,
                    divider_for(pieces.tiles), static_cast<int>(staged)},
      .kernel = is_reread ? "rowwise_long partly reread" : "rowwise_long",
      .threads = threads,
      .cuts = {cut_by_size(reduction.outputs, 1), pieces},
      .depth = divide_up(pieces.tile / width, threads) + edge_packs + width + group_depth +
               log2_at_least(pieces.tiles),
      .shared_bytes = shared_bytes};
}

}  // namespace assay::detail
