#include "properties/judge/invariance.hpp"

#include <fmt/core.h>

#include <numeric>

#include "properties/case/line.hpp"
#include "properties/case/values.hpp"
#include "properties/case/window.hpp"
#include "properties/contract/signature_claim.hpp"
#include "properties/judge/miss.hpp"

namespace assay::properties {
namespace {

constexpr Index most_elements = Index{1} << 20;

struct Relative {
  Case test;
  // For each output, where its elements lie in the original's. Empty for one that is not compared.
  std::vector<std::vector<Index>> places;
  std::string how;
};

Recipe spelled(const fixtures::Pattern& pattern, DType dtype, const std::vector<Index>& indices) {
  Recipe list{RecipeKind::list};
  for (const Index index : indices) list.arguments.push_back(decode(dtype, pattern.at(index)));
  return indices.empty() ? Recipe{} : list;
}

// Half of the cases take the last, which is the one that a tail handles.
Index chosen_row(const Case& test, Index rows) {
  return test.seed % 2 == 0 ? rows - 1 : static_cast<Index>(test.seed / 2) % rows;
}

std::optional<Relative> row_of_a_signature(const Case& test, const Problem& problem) {
  const reference::Signature& signature = *test.op->signature;
  for (std::size_t dimension = 0; dimension < test.shape.size(); ++dimension) {
    const auto axis = axis_along(test, signature.outputs[0], dimension);
    const bool is_batch = signature.operands[signature.outputs[0]].has_batch
                              ? dimension >= signature.dimensions.size()
                              : axis == 0;
    const Index unit = is_batch ? cutting_unit(test, dimension).value_or(0) : 0;
    if (unit == 0 || test.shape[dimension] < 2 * unit) continue;
    Window row{Shape(test.shape.size()), test.shape};
    row.first[dimension] = chosen_row(test, test.shape[dimension] / unit) * unit;
    row.extents[dimension] = unit;
    Relative relative{case_within(test, row), {}, "when its row is alone"};
    relative.test.limits = test.limits;
    for (std::size_t place = 0; place < problem.operands.size(); ++place) {
      const reference::Operand& operand = signature.operands[place];
      std::vector<Index> indices = indices_within(test, row, place);
      TensorSpec& spec = relative.test.operands[place];
      spec.offset = test.operands[place].offset;
      if (test.operands[place].strides) return std::nullopt;
      if (operand.is_input)
        spec.values =
            spelled(operand_pattern(test, problem, place), problem.operands[place].dtype, indices);
      if (!operand.is_output || !spans_the_cuts(test, row, place)) indices.clear();
      relative.places.push_back(std::move(indices));
    }
    return relative;
  }
  return std::nullopt;
}

std::vector<Index> indices_of_slice(Shape shape, std::size_t axis, Index row) {
  const Shape steps = fixtures::row_major_strides(shape);
  shape[axis] = 1;
  const fixtures::Layout slice{shape, steps};
  std::vector<Index> indices;
  slice.walk(0, slice.count(), [&](Index /*logical*/, Index offset) {
    indices.push_back(row * steps[axis] + offset);
    return true;
  });
  return indices;
}

std::optional<Relative> row_alone(const Case& test, const Problem& problem) {
  if (test.op->signature) return row_of_a_signature(test, problem);
  std::size_t axis = 0;
  while (axis < problem.shape.size() && (problem.reduced[axis] || problem.shape[axis] < 2)) ++axis;
  // Another layout may rightly take another path.
  const auto is_dense = [](const TensorSpec& spec) { return !spec.shape && !spec.strides; };
  if (axis == problem.shape.size() || !is_dense(test.out) ||
      !std::ranges::all_of(test.inputs, is_dense))
    return std::nullopt;
  const Index row = chosen_row(test, problem.shape[axis]);
  Shape kept = problem.shape;
  for (std::size_t each = 0; each < kept.size(); ++each) {
    if (problem.reduced[each] && test.op->removes_axes()) kept[each] = 1;
  }
  Relative relative{test, {indices_of_slice(kept, axis, row)}, "when its row is alone"};
  relative.test.shape[axis] = 1;
  for (int input = 0; input < test.op->inputs; ++input) {
    const Input& from = problem.inputs[input];
    relative.test.inputs[input].set.clear();
    relative.test.inputs[input].values = spelled(pattern_of(test, from, input), from.dtype,
                                                 indices_of_slice(problem.shape, axis, row));
  }
  return relative;
}

Relative same_outputs(const Case& test, const Problem& problem, std::string how) {
  Relative relative{test, {}, std::move(how)};
  const auto add = [&](Index count) {
    std::vector<Index>& places = relative.places.emplace_back(count);
    std::iota(places.begin(), places.end(), 0);
  };
  if (!test.op->signature) add(problem.output.count());
  for (std::size_t place = 0; place < problem.operands.size(); ++place)
    add(test.op->signature->operands[place].is_output ? problem.operands[place].layout.count() : 0);
  return relative;
}

Relative realigned(const Claim& claim, const Case& test, const Problem& problem) {
  Relative relative = same_outputs(test, problem, "at other offsets");
  const auto move = [](TensorSpec& spec, int alignment, DType dtype) {
    spec.offset = spec.offset == 0 ? std::max(alignment / size_of(dtype), 1) : 0;
  };
  for (std::size_t place = 0; place < problem.operands.size(); ++place) {
    const reference::Operand& operand = test.op->signature->operands[place];
    const DType dtype = problem.operands[place].dtype;
    if (!operand.is_scalar)
      move(relative.test.operands[place], alignment_of(operand, dtype, claim), dtype);
  }
  for (std::size_t input = 0; input < problem.inputs.size(); ++input)
    move(relative.test.inputs[input], claim.contract.alignment, problem.inputs[input].dtype);
  if (!test.op->signature && !test.out_alias)
    move(relative.test.out, claim.contract.alignment, problem.output_dtype);
  return relative;
}

Relative on_another_device(const Case& test, const Problem& problem) {
  const Index multiprocessors = test.limits.sms == 0 ? 1 + static_cast<Index>(test.seed % 3) : 0;
  Relative relative = same_outputs(
      test, problem,
      multiprocessors == 0 ? "on the whole device" : fmt::format("with sms={}", multiprocessors));
  relative.test.limits.sms = multiprocessors;
  return relative;
}

void compare(Law law, const Case& test, const Problem& problem, const OperandBits& own,
             const Relative& relative, const OperandBits& theirs) {
  const reference::Signature* const signature = test.op->signature.get();
  for (std::size_t output = 0; output < relative.places.size(); ++output) {
    const DType dtype =
        signature != nullptr ? problem.operands[output].dtype : problem.output_dtype;
    for (std::size_t each = 0; each < relative.places[output].size(); ++each) {
      const Index place = relative.places[output][each];
      const Real here = decode(dtype, own[output][place]);
      const Real there = decode(dtype, theirs[output][each]);
      if (reference::is_same_value(here, there)) continue;
      const std::string element = signature != nullptr
                                      ? describe_index(signature->operands[output].name,
                                                       problem.operands[output].layout.shape, place)
                                      : describe_index("output", problem.output.shape, place);
      throw Violation{law, fmt::format("{} is {}, and {} {}", element, number_text(here, dtype),
                                       number_text(there, dtype), relative.how)};
    }
  }
}

}  // namespace

void check_invariance(const Claim& claim, const Case& test, const Problem& problem,
                      const RunForBits& run, Outcome& outcome) {
  if (test.atomic || test.is_sampled || problem.count == 0 || problem.count > most_elements) return;
  std::vector<std::pair<Law, Relative>> relatives;
  if (claim.takes(ASSAY_BATCH_INVARIANT)) {
    if (auto row = row_alone(test, problem))
      relatives.emplace_back(Law::batch_invariant, *std::move(row));
  }
  if (claim.takes(ASSAY_PLACEMENT_INVARIANT)) {
    relatives.emplace_back(Law::placement_invariant, realigned(claim, test, problem));
    relatives.emplace_back(Law::placement_invariant, on_another_device(test, problem));
  }
  const std::optional<OperandBits> own = relatives.empty() ? std::nullopt : run(test);
  if (!own) return;
  for (auto& [law, relative] : relatives) {
    relative.test.want.clear();
    const std::optional<OperandBits> theirs = run(relative.test);
    if (!theirs) continue;
    outcome.apply(law);
    compare(law, test, problem, *own, relative, *theirs);
  }
}

}  // namespace assay::properties
