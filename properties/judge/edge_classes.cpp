#include "properties/judge/edge_classes.hpp"

#include "properties/judge/prepared_call.hpp"

namespace assay::properties {
namespace {

void note_layout(const fixtures::Layout& layout, Outcome& outcome) {
  const fixtures::Layout merged = layout.merged();
  outcome.reach(Edge::index64, std::max(layout.count(), layout.span()) >= Index{1} << 31);
  outcome.reach(Edge::misaligned,
                layout.count() > 0 && layout.offset % 16 * layout.element_size % 16 != 0);
  outcome.reach(Edge::strided, merged.strides != Shape{1});
  outcome.reach(Edge::reversed, layout.lowest_offset() < 0);
}

bool has_non_finite(const fixtures::Pattern& pattern, DType dtype) {
  const fixtures::Bits exponent = order_of(dtype).infinity;
  const auto is_non_finite = [&](fixtures::Bits bits) {
    return exponent != 0 && (bits & exponent) == exponent;
  };
  return std::any_of(pattern.table.begin(), pattern.table.end(), is_non_finite) ||
         std::any_of(pattern.planted.begin(), pattern.planted.end(),
                     [&](const auto& planted) { return is_non_finite(planted.second); });
}

}  // namespace

void note_run_edges(const Case& test, const Problem& problem,
                    const std::vector<fixtures::Pattern>& patterns, const AssayPlan& plan,
                    Outcome& outcome) {
  outcome.reach(Edge::empty, problem.count == 0);
  outcome.reach(Edge::odd_half, is_half(test.dtype) && problem.count % 2 == 1);
  outcome.reach(test.atomic ? Edge::multi_block_atomic : Edge::multi_block_ordered,
                plan.blocks_per_output > 1);
  outcome.reach(Edge::huge, problem.count > Index{1} << 32);
  outcome.reach(Edge::in_place, test.out_alias.has_value());
  outcome.reach(Edge::replayed, test.replays > 1);
  note_layout(problem.output, outcome);
  for (std::size_t which = 0; which < patterns.size(); ++which) {
    const Input& input = problem.inputs[which];
    note_layout(input.layout, outcome);
    outcome.reach(Edge::broadcast, input.stored.count() < problem.count);
    outcome.reach(Edge::non_finite,
                  problem.count > 0 && has_non_finite(patterns[which], input.dtype));
  }
}

}  // namespace assay::properties
