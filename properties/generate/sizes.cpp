#include "properties/generate/sizes.hpp"

#include <bit>

#include "properties/case/signature_case.hpp"
#include "properties/case/table.hpp"
#include "properties/contract/scope.hpp"
#include "properties/generate/aspects.hpp"
#include "properties/generate/signature_cases.hpp"
#include "properties/generate/sized_dimensions.hpp"

namespace assay::properties {
namespace {

using enum RecipeKind;
using reference::infinity;

// Of an operand whose values must each be worked out and kept.
constexpr Index most_tabulated = Index{1} << 20;
// Of a dimension that counts twice, in a sampled case: a window cannot be cut along it.
constexpr Index most_squared = 256;
constexpr Index most_addressed = Index{1} << 36;

constexpr Index widths[] = {
    64,    80,    96,     112,    128,    160,    192,    256,    320,    384,    512,   576,
    640,   768,   896,    1000,   1024,   1152,   1280,   1408,   1536,   1600,   1792,  2048,
    2304,  2560,  2880,   3072,   3584,   4096,   4608,   5120,   5632,   6144,   6656,  7168,
    8192,  8960,  9216,   10240,  11008,  12288,  13824,  14336,  16384,  17408,  18432, 18944,
    22016, 27648, 28672,  29568,  30522,  32000,  32064,  32768,  49152,  50257,  50304, 51200,
    65024, 65536, 100352, 128256, 129280, 131072, 151936, 152064, 201088, 256000, 262144};

void draw_sized_shape(Draw& draw, Case& test, const Size& size) {
  if (size.width != 0) {
    test.shape = {size.width > 16384 ? 1 : draw.between(1, 3), size.width};
  } else if (size.is_a_line || draw.percent(test.op->is_elementwise() ? 60 : 25)) {
    test.shape = {size.elements};
  } else {
    const Index inner = draw_inner_extent(draw, size.elements);
    test.shape = {(size.elements + inner - 1) / inner, inner};
    if (draw.percent(20)) std::swap(test.shape[0], test.shape[1]);
    if (const Index outer = draw.between(2, 6); test.shape[0] > outer && draw.percent(20))
      test.shape = {outer, (test.shape[0] + outer - 1) / outer, test.shape[1]};
  }
  const Index rank = std::ssize(test.shape);
  if (!test.op->is_elementwise() && rank > 1)
    test.axes = Shape{size.width != 0 || draw.percent(65) ? rank - 1 : draw.below(rank)};
}

void draw_telling_values(Draw& draw, const Shape& shape, DType dtype, bool may_be_masked,
                         TensorSpec& spec) {
  const Index count = fixtures::count_of(shape);
  if (count == 0) return;
  spec.set.clear();
  if (draw.percent(35)) {
    const Real hidden =
        may_be_masked && count > 1 && format_of(dtype).has_infinity && draw.percent(70) ? -infinity
                                                                                        : 0;
    spec.values = draw.one_of<Recipe>(
        {{blocks, {hidden, 1}}, {blocks, {2, hidden}}, {blocks, {1, hidden, hidden, 2, hidden}}});
    return;
  }
  if (draw.percent(20)) {
    // Neighbouring lanes then hold totals far apart, which tells on how they are merged.
    spec.values = {list, {1, 3}};
    return;
  }
  // After an exponential, only the marks count.
  spec.values = {constant, {draw.one_of<Real>({0, 0, -20})}};
  spec.set = {{count - 1, 5}};
  if (draw.percent(50)) spec.set.push_back({draw.below(count / shape.back()) * shape.back(), 6});
  plant(draw, shape, {4, 5, 7}, spec);
}

}  // namespace

std::span<const Index> real_widths() { return widths; }

Index draw_inner_extent(Draw& draw, Index most) {
  const Index real = widths[draw.below(std::ssize(widths))];
  const int bits = std::bit_width(static_cast<std::uint64_t>(std::min<Index>(most, 1 << 16)));
  return real <= most && draw.percent(50) ? real : draw.near_boundary(0, std::max(bits - 2, 0));
}

Index draw_count_near(Draw& draw, int power) {
  const Index boundary = Index{1} << power;
  return boundary +
         draw.one_of<Index>({0, 1, 1, draw.between(2, 9), boundary / 16, boundary / 16 + 1,
                             draw.below(boundary / 2), draw.below(boundary)});
}

void draw_values_at_size(Draw& draw, Case& test, const Claim& claim) {
  test = with_default_values(test);
  const Problem problem = resolve(test);
  const bool is_telling = draw.percent(40);
  if (test.op->signature) {
    draw_operand_values(draw, test, claim);
    for (std::size_t place = 0; place < test.operands.size() && is_telling; ++place) {
      const Input& stored = problem.operands[place];
      if (!test.op->signature->operands[place].is_input || !is_float(stored.dtype) ||
          stored.layout.shape.empty())
        continue;
      draw_telling_values(draw, stored.layout.shape, stored.dtype, true, test.operands[place]);
      break;
    }
  } else {
    draw_values(draw, test);
    if (is_telling && test.op->inputs > 0 && is_float(problem.inputs[0].dtype) &&
        !test.shape.empty())
      draw_telling_values(draw, test.shape, test.dtype, claim.contract.max_magnitude == 0,
                          test.inputs[0]);
  }
  const auto make_periodic = [&](TensorSpec& spec) {
    if (spec.values.kind == iota && problem.count > most_tabulated) spec.values = {};
  };
  std::ranges::for_each(test.inputs, make_periodic);
  std::ranges::for_each(test.operands, make_periodic);
}

bool is_runnable(const Case& test, const Declaration& subject) {
  if (!is_valid(test)) return false;
  const Problem problem = resolve(test);
  if (std::max(problem.count, problem.output.count()) > most_addressed) return false;
  for (std::size_t each = 0; test.is_sampled && test.op->signature && each < test.shape.size();
       ++each) {
    if (test.op->signature->power_of(each) > 1 && test.shape[each] > most_squared) return false;
  }
  const bool is_large = problem.count > most_tabulated;
  for (std::size_t place = 0; place < problem.operands.size(); ++place) {
    if (problem.operands[place].layout.count() > most_tabulated &&
        (test.op->signature->operands[place].order != reference::Order::any ||
         test.operands[place].values.kind == iota))
      return false;
  }
  for (std::size_t place = 0; place < problem.inputs.size(); ++place) {
    const Input& input = problem.inputs[place];
    if ((is_large || test.is_sampled) &&
        (input.stored.shape != input.layout.shape || input.stored.may_overlap_itself()))
      return false;
    if (is_large && test.inputs[place].values.kind == iota) return false;
  }
  return !objection_to(test, problem, subject);
}

Index rows_in(const Case& test) {
  Shape outer = test.shape;
  const std::size_t rank =
      test.op->signature ? test.op->signature->dimensions.size() : outer.size();
  if (rank > 0) outer[rank - 1] = 1;
  return test.op->signature ? std::min(work_of(outer), std::max<Index>(resolve(test).count, 1))
                            : work_of(outer);
}

bool outgrows_an_int_parameter(const Case& test, const Declaration& subject) {
  if (test.shape.size() < 2 || subject.claim_for(test)->takes(ASSAY_LIMITS)) return false;
  if (const auto& signature = test.op->signature) {
    const Shape batch(test.shape.begin() + std::ssize(signature->dimensions), test.shape.end());
    return std::max(std::ranges::max(test.shape), work_of(batch)) > INT32_MAX;
  }
  const Problem problem = resolve(test);
  return !test.op->is_elementwise() && problem.reduced_count > 0 &&
         problem.reduced_count < problem.count &&
         std::max(problem.count / problem.reduced_count, problem.reduced_count) > INT32_MAX;
}

std::optional<Case> draw_empty_case(Draw& draw, const Declaration& subject, const Claim& claim,
                                    std::size_t zeroed) {
  Case test{.op = subject.catalogue.find(claim.op, claim.dtype, claim.output),
            .dtype = claim.dtype};
  if (test.op->signature) {
    test.operands.resize(test.op->signature->operands.size());
    if (!draw_sized_dimensions(draw, test, {.elements = 16})) return std::nullopt;
  } else {
    draw_options(draw, test);
    test.shape = {3, 5};
    if (!test.op->is_elementwise()) test.axes = Shape{1};
  }
  if (zeroed >= test.shape.size()) return std::nullopt;
  test.shape[test.shape.size() - 1 - zeroed] = 0;
  if (!is_valid(test)) return std::nullopt;
  if (test.op->signature) {
    draw_operand_values(draw, test, claim);
  } else {
    test = fitted_to(claim, std::move(test));
  }
  return is_runnable(test, subject) ? std::optional(std::move(test)) : std::nullopt;
}

std::optional<Case> draw_sized_case(Draw& draw, const Declaration& subject, const Claim& claim,
                                    const Size& asked) {
  constexpr int most_tries = 8;
  for (int tries = 0; tries < most_tries; ++tries) {
    Size size = asked;
    // An int overflows just inside the limit, where a count is rounded up or a stride added.
    if (size.elements > claim.contract.max_elements)
      size.elements = claim.contract.max_elements - draw.one_of<Index>({0, 0, 15, 1023});
    if (size.elements < asked.elements / 4) break;
    Case test{.op = subject.catalogue.find(claim.op, claim.dtype, claim.output),
              .dtype = claim.dtype};
    std::optional<std::size_t> table;
    if (test.op->signature) {
      test.operands.resize(test.op->signature->operands.size());
      if (size.is_a_table) table = draw.one_of(tables_of(*test.op->signature));
      // One long row meets a threshold on its length at the least cost.
      size.is_a_line = size.is_a_line || (!size.is_sampled && size.width == 0 && draw.percent(30));
      if (!draw_sized_dimensions(draw, test, size, table) || !is_valid(test)) continue;
      if (draw.percent(30)) draw_operand_layouts(draw, test, claim);
      if (claim.takes(ASSAY_LIMITS)) draw_smaller_device(draw, test);
    } else {
      draw_options(draw, test);
      draw_sized_shape(draw, test, size);
      if (draw.percent(25)) draw_layouts(draw, test);
      // On the least device, a size that is cheap to run takes the paths of far larger ones.
      if (claim.takes(ASSAY_LIMITS)) draw_smaller_device(draw, test, 60);
      test = fitted_to(claim, std::move(test));
    }
    test.is_sampled = size.is_sampled;
    if (!is_valid(test)) continue;
    draw_values_at_size(draw, test, claim);
    if (table) index_the_last_rows(test, *table);
    if (is_runnable(test, subject)) return test;
  }
  return std::nullopt;
}

}  // namespace assay::properties
