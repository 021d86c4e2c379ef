#include "across_rows.hpp"

#include "checks.hpp"
#include "packed.hpp"

namespace assay::detail {
namespace {

struct Job {
  const Request& request;
  const InputSize& size;
  MapPlan& plan;

  [[nodiscard]] std::span<Operand> inputs() const {
    return std::span(plan.operands).first(request.inputs.size());
  }

  // The window of a flat input that is not aligned as the output reaches a pack beyond its share.
  [[nodiscard]] bool has_shifted_input() const {
    const auto skipped = [&](std::size_t operand) {
      return misalignment_of(plan.operands[operand], element_size_of(request, operand),
                             request.pack_width);
    };
    for (std::size_t input = 0; input < inputs().size(); ++input) {
      if (inputs()[input].flat && skipped(input) != skipped(inputs().size())) return true;
    }
    return false;
  }

  // The first block takes the ends after its packs, which a middling input would wait for.
  PackedRange add_launch(const char* kernel, int packs_per_thread, bool keeps_ends_out) const {
    const int margin = keeps_ends_out ? request.pack_width : 0;
    return add_packed_launch(
        kernel, request, size.limits, packed_threads(request, size), packs_per_thread,
        head_of(request, plan.operands[request.inputs.size()], margin), margin, plan);
  }
};

bool is_worth_packs(const Job& job) {
  const MapTuning& tuned = tuning_for(job.size.limits).map;
  const Index least = job.request.pack_width >= 8 ? tuned.least_narrow_elements
                      : job.inputs().size() == 1  ? tuned.least_lone_wide_elements
                                                  : tuned.least_wide_elements;
  return !job.inputs().empty() && job.request.pack_width > 1 && !job.size.is_below(least);
}

// How many of the innermost axes it takes to reach every element of every input.
int moving_axes(const LoopNest& nest) {
  int axes = nest.rank();
  while (axes > 0 && nest[axes - 1].stride == LoopAxis{}.stride) --axes;
  return axes;
}

// What the inputs that are not flat are like.
struct Rows {
  int broadcast = 0;
  int padded = 0;
  bool steps_are_units = true;
  bool strides_fit = true;  // an int
};

Rows rows_of(const Job& job, const LoopNest& nest) {
  Rows rows;
  for (std::size_t input = 0; input < job.inputs().size(); ++input) {
    if (job.inputs()[input].flat) continue;
    const Index step = nest[0].stride[input];
    ++(step == 0 || 2 * nest.span_of(input) <= job.size.count ? rows.broadcast : rows.padded);
    rows.steps_are_units = rows.steps_are_units && (step == 0 || step == 1);
    for (int axis = 1; axis < nest.rank(); ++axis)
      rows.strides_fit = rows.strides_fit && std::abs(nest[axis].stride[input]) <= most_counted;
  }
  return rows;
}

// Single elements have less arithmetic, and wide ones keep up with memory.
bool suits_ragged(const Job& job, const LoopNest& nest, const Rows& rows) {
  const MapTuning& tuned = tuning_for(job.size.limits).map;
  const int width = job.request.pack_width;
  const Index length = nest[0].extent;
  return takes_ragged_map(static_cast<int>(job.inputs().size()), width) && nest.rank() > 1 &&
         (width >= 8 || nest.rank() == 2) && rows.steps_are_units && rows.strides_fit &&
         length >= width && length <= most_counted && job.size.count / length <= most_counted &&
         !job.size.is_below(rows.broadcast > 0 ? tuned.least_padded_elements_with_broadcast
                                               : tuned.least_padded_elements);
}

void plan_ragged(const Job& job, const LoopNest& rows) {
  const MapTuning& tuned = tuning_for(job.size.limits).map;
  RaggedGeometry& ragged = job.plan.launch.emplace<RaggedGeometry>();
  rows.append_to(ragged.extents, job.plan.operands);
  ragged.range = job.add_launch("map_ragged",
                                rows.rank() > 2         ? tuned.ragged_packs_per_thread_in_planes
                                : job.size.fits_cache() ? tuned.cached_ragged_packs_per_thread
                                                        : tuned.ragged_packs_per_thread,
                                true);
  const Index thread_step = Index{job.plan.summary.launches[0].threads} * job.request.pack_width;
  ragged.row_step = static_cast<int>(thread_step / rows[0].extent);
  ragged.column_step = static_cast<int>(thread_step % rows[0].extent);
  for (Operand& input : job.inputs()) {
    // A prefetch can guess where later rows lie only if they follow each other.
    input.is_prefetched = input.flat || (input.stride[1] >= rows[0].extent &&
                                         rows[1].extent > Index{2} * ragged.row_step);
  }
}

struct GatheredRows {
  LoopNest within;
  LoopNest between;
};

GatheredRows as_gathered_rows(const LoopNest& nest, int width) {
  GatheredRows rows;
  const int moving = moving_axes(nest);
  rows.within.add_outer(moving == 0 ? LoopAxis{width} : nest[0]);
  const bool has_short_runs = rows.within[0].extent < width;
  // A run that only repeats can do so any number of times in a row.
  if (has_short_runs) rows.within.add_outer(moving == 1 ? LoopAxis{width} : nest[1]);
  rows.within.pad_to(axes_in_a_gathered_row);
  for (int axis = has_short_runs ? 2 : 1; moving > 1 && axis < nest.rank(); ++axis)
    rows.between.add_outer(nest[axis]);
  rows.between.pad_to(1);
  return rows;
}

// With room for what the kernel adds up on its way to an offset.
bool offsets_fit(const Job& job, const LoopNest& nest, const LoopNest& row) {
  for (std::size_t input = 0; input < job.inputs().size(); ++input) {
    if (nest.span_of(input) > most_counted ||
        std::abs(row[0].stride[input]) > most_counted / (4 * job.request.pack_width) ||
        std::abs(row[1].stride[input]) * row[1].extent >= most_counted)
      return false;
  }
  return true;
}

void place_flat_packs(const Job& job, GatheredGeometry& gathered) {
  const int width = job.request.pack_width;
  const std::size_t output = job.inputs().size();
  for (std::size_t each = 0; each <= output; ++each) {
    const Operand& operand = job.plan.operands[each];
    if (!operand.flat) continue;
    const int size = element_size_of(job.request, each);
    const int skipped = (misalignment_of(operand, size, width) + gathered.range.head) % width;
    gathered.flat[each] = {
        static_cast<std::byte*>(operand.origin) + Index{gathered.range.head - skipped} * size,
        skipped * size};
  }
}

// No input is shifted.
LoneBroadcast lone_broadcast(const Job& job, const GatheredRows& rows,
                             const GatheredGeometry& gathered) {
  const std::span<Operand> inputs = job.inputs();
  if (inputs.size() != 2 || !inputs[0].flat || inputs[1].flat || gathered.run_reciprocal != 0 ||
      job.size.count > INT32_MAX || (inputs[1].stride[0] != 0 && inputs[1].stride[0] != 1))
    return {};
  LoopNest between = rows.between;
  between.merge();
  const int moving = std::max(moving_axes(between), 1);
  if (moving > 2 || (moving == 2 && between[0].stride[1] != 0)) return {};
  return {.exists = true,
          .stride = static_cast<int>(between[moving - 1].stride[1]),
          .repeats = divider_for(moving == 2 ? between[0].extent : 1),
          .rows = divider_for(between[moving - 1].extent)};
}

bool plan_gathered(const Job& job, const LoopNest& nest) {
  const int width = job.request.pack_width;
  const GatheredRows rows = as_gathered_rows(nest, width);
  const Index run_length = rows.within[0].extent;
  const Index row_length = run_length * rows.within[1].extent;
  if (row_length < width || row_length > most_counted || job.size.count / width > most_counted ||
      !offsets_fit(job, nest, rows.within))
    return false;

  GatheredGeometry& gathered = job.plan.launch.emplace<GatheredGeometry>();
  rows.within.append_to(gathered.extents, job.plan.operands);
  rows.between.append_to(gathered.extents, job.plan.operands);
  gathered.moving_axes = axes_in_a_gathered_row + moving_axes(rows.between);
  gathered.row = divider_for(row_length);
  gathered.has_long_rows =
      run_length >= tuning_for(job.size.limits).map.least_long_row_packs * width;
  if (run_length < width)
    gathered.run_reciprocal = static_cast<int>(divide_up(1 << run_reciprocal_bits, run_length));
  const bool is_shifted = job.has_shifted_input();
  gathered.range = job.add_launch("map_gathered", gathered_packs_per_thread, is_shifted);
  place_flat_packs(job, gathered);
  if (!is_shifted) gathered.lone = lone_broadcast(job, rows, gathered);
  return true;
}

}  // namespace

bool plan_across_rows(const Request& request, const InputSize& size, LoopNest nest, MapPlan& plan) {
  const Job job{request, size, plan};
  const auto inputs = static_cast<int>(request.inputs.size());
  const int width = request.pack_width;
  if (!plan.operands[inputs].flat || !is_worth_packs(job)) return false;
  // Flat operands go by position, so their strides do not count.
  for (int axis = 0; axis < nest.rank(); ++axis) {
    for (int each = 0; each <= inputs; ++each) {
      if (plan.operands[each].flat) nest[axis].stride[each] = 0;
    }
  }
  if (moving_axes(nest) == 0) return plan_gathered(job, nest);
  if (width < least_gathered_width) return false;

  const Rows rows = rows_of(job, nest);
  if (rows.padded == 0) return plan_gathered(job, nest);
  if (!suits_ragged(job, nest, rows)) return false;
  plan_ragged(job, nest);
  return true;
}

}  // namespace assay::detail
