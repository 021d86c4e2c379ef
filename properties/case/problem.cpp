#include "properties/case/problem.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "fixtures/system/errors.hpp"
#include "properties/case/signature_case.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;
using fixtures::Layout;
using reference::Fold;

// Layouts whose elements may coincide are worked out element by element.
constexpr Index max_overlapping_elements = Index{1} << 22;

template <class... Argument>
void require(bool holds, fmt::format_string<Argument...> cause, Argument&&... arguments) {
  if (!holds) throw BadInput(fmt::format(cause, std::forward<Argument>(arguments)...));
}

void check_count(const Shape& shape) {
  __int128_t count = 1;
  for (const Index extent : shape) {
    count *= std::max<Index>(extent, 1);
    require(count <= max_elements, "shape {} has more than 2^60 elements", fmt::join(shape, "x"));
  }
}

Layout layout_of(const Shape& shape, const TensorSpec& spec, DType dtype, std::string_view prefix) {
  check_count(shape);
  Layout layout{shape, spec.strides.value_or(fixtures::row_major_strides(shape)), spec.offset,
                size_of(dtype)};
  require(layout.strides.size() == shape.size(), "{}strides has {} entries for a shape of rank {}",
          prefix, layout.strides.size(), shape.size());
  __int128_t reach = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    reach += __int128_t{std::max<Index>(shape[axis] - 1, 0)} * std::abs(layout.strides[axis]);
  }
  require(reach * layout.element_size < max_elements,
          "{}shape and {}strides span more than 2^60 bytes", prefix, prefix);
  return layout;
}

Shape broadcast_shape(const Case& test) {
  Shape common = test.shape;
  for (int input = 1; input < test.op->inputs; ++input) {
    const Shape& own = test.inputs[input].shape ? *test.inputs[input].shape : test.shape;
    if (own.size() > common.size()) common.insert(common.begin(), own.size() - common.size(), 1);
    auto extent = common.rbegin();
    for (auto each = own.rbegin(); each != own.rend(); ++each, ++extent) {
      require(*each == *extent || *each == 1 || *extent == 1, "shape {} does not broadcast with {}",
              fmt::join(own, "x"), fmt::join(common, "x"));
      if (*each != 1) *extent = *each;
    }
  }
  check_count(common);
  return common;
}

void check_planted(const TensorSpec& spec, const Layout& layout, std::string_view prefix) {
  for (const Planted& planted : spec.set) {
    require(planted.index < layout.count(), "{}set index {} is outside a tensor of {} elements",
            prefix, planted.index, layout.count());
  }
}

Input resolve_input(const Case& test, int which, const Shape& common) {
  constexpr std::array<std::string_view, max_inputs> prefixes{"", "b.", "c."};
  const TensorSpec& spec = test.inputs[which];
  const DType dtype = test.op->input_dtype(test.dtype, which);
  Input input{dtype,
              layout_of(spec.shape.value_or(test.shape), spec, dtype, prefixes[which]),
              {},
              Shape(common.size())};
  input.stored = input.layout;
  Shape& extents = input.stored.shape;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (input.layout.strides[axis] == 0) extents[axis] = std::min<Index>(extents[axis], 1);
  }
  const Shape steps = fixtures::row_major_strides(extents);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    input.index_steps[common.size() - extents.size() + axis] = extents[axis] > 1 ? steps[axis] : 0;
  }
  require(test.plan_only || input.stored.count() <= max_overlapping_elements ||
              !input.stored.may_overlap_itself(),
          "{}strides interleave, which is supported up to 2^22 elements", prefixes[which]);
  check_planted(spec, input.layout, prefixes[which]);
  return input;
}

std::bitset<max_rank> reduced_axes(const Case& test, Index rank) {
  std::bitset<max_rank> reduced;
  if (test.op->is_elementwise()) {
    require(!test.axes, "{} takes no axes", test.op->name);
    return reduced;
  }
  const bool is_softmax = test.op->fold == Fold::softmax;
  if (!test.axes && !is_softmax) return (1U << rank) - 1;
  for (const Index axis : test.axes.value_or(Shape{-1})) {
    require(axis >= -rank && axis < rank, "axis {} is outside a shape of rank {}", axis, rank);
    const auto place = static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
    require(!reduced[place], "axis {} is listed twice", place);
    reduced.set(place);
  }
  require(!is_softmax || reduced.count() == 1, "{} takes exactly one axis", test.op->name);
  return reduced;
}

bool has_distinct_elements(const Layout& layout) {
  if (!layout.may_overlap_itself()) return true;
  if (layout.count() > max_overlapping_elements) return false;
  std::unordered_set<Index> offsets;
  layout.walk(0, layout.count(),
              [&](Index /*logical*/, Index offset) { return offsets.insert(offset).second; });
  return static_cast<Index>(offsets.size()) == layout.count();
}

Layout resolve_output(const Case& test, const Problem& problem) {
  Shape shape;
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    const bool removed = problem.reduced[axis] && test.op->removes_axes();
    if (!removed || test.keepdims) shape.push_back(removed ? 1 : problem.shape[axis]);
  }
  Layout layout = layout_of(shape, test.out, problem.output_dtype, "out.");
  if (test.out_alias) {
    require(test.op->is_elementwise() && *test.out_alias < test.op->inputs,
            "out.alias needs an elementwise operation with that input");
    const Input& input = problem.inputs[*test.out_alias];
    require(input.layout.shape == shape && input.layout.element_size == layout.element_size,
            "out.alias needs an input with the output's shape and element size");
    require(!test.out.strides && test.out.offset == 0 && test.replays == 0,
            "out.alias cannot go with out.strides, out.offset or replays");
    layout = input.layout;
  }
  require(has_distinct_elements(layout), "the output's elements overlap each other");
  return layout;
}

void check_options(const Case& test) {
  const reference::Operation& op = *test.op;
  require(op.dtypes.has(test.dtype), "{} does not take {}", op.name, name_of(test.dtype));
  if (test.out_dtype) {
    require((reference::every_dtype.has(*test.out_dtype) || op.dtypes.has(*test.out_dtype)) &&
                op.allows_output(test.dtype, *test.out_dtype),
            "{} of {} does not write {}", op.name, name_of(test.dtype), name_of(*test.out_dtype));
  }
  require(!test.atomic || op.has_atomic_form(), "combine=atomic is for sum, prod, min and max");
  require(test.correction == 0 || op.fold == Fold::var, "correction is for var");
  require(std::isfinite(test.correction), "correction must be finite");
  require(!test.keepdims || op.removes_axes(), "keepdims is for reductions");
  const TensorSpec& first = test.inputs[0];
  require(op.inputs > 0 || (!first.strides && first.offset == 0 && first.set.empty()),
          "fill has no input: use values=const:V, out.strides and out.offset");
}

}  // namespace

Input stored_as(const Shape& shape, const TensorSpec& spec, DType dtype, std::string_view prefix) {
  const Layout layout = layout_of(shape, spec, dtype, prefix);
  require(!layout.may_overlap_itself(), "{}strides make elements overlap or interleave", prefix);
  check_planted(spec, layout, prefix);
  return {dtype, layout, layout, fixtures::row_major_strides(shape)};
}

Problem resolve(const Case& test) {
  require(!test.is_sampled || (test.want.empty() && test.misuse == Misuse::none),
          "mode=sample cannot go with want or misuse");
  if (test.op->signature) return resolve_signature(test);
  check_options(test);
  Problem problem;
  problem.shape = broadcast_shape(test);
  problem.count = fixtures::count_of(problem.shape);
  problem.reduced = reduced_axes(test, static_cast<Index>(problem.shape.size()));
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    if (problem.reduced[axis]) problem.reduced_count *= problem.shape[axis];
  }
  for (int input = 0; input < test.op->inputs; ++input) {
    problem.inputs.push_back(resolve_input(test, input, problem.shape));
  }
  problem.output_dtype = test.output_dtype();
  problem.output = resolve_output(test, problem);
  problem.must_be_refused =
      test.op->needs_an_element() && problem.reduced_count == 0 && problem.output.count() > 0;
  require(static_cast<Index>(test.want.size()) <= problem.output.count(),
          "want has {} values for {} outputs", test.want.size(), problem.output.count());
  require(test.want.empty() ||
              (!test.plan_only && test.misuse == Misuse::none && !problem.must_be_refused),
          "want is given for a case that has no result");
  return problem;
}

bool is_valid(const Case& test) {
  try {
    resolve(test);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

}  // namespace assay::properties
