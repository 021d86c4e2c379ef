#include <bit>
#include <numeric>

#include "fixtures/system/errors.hpp"
#include "properties/case/dimensions.hpp"
#include "properties/case/signature_case.hpp"
#include "properties/contract/signature_claim.hpp"
#include "properties/generate/signature_cases.hpp"

namespace assay::properties {
namespace {

using reference::Spacing;

std::vector<std::size_t> draw_order(Draw& draw, std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t place = count; place > 1; --place)
    std::swap(order[place - 1], order[draw.below(static_cast<Index>(place))]);
  return order;
}

Index draw_extent(Draw& draw, Index room, bool takes_most) {
  const int bits = std::bit_width(static_cast<std::uint64_t>(room)) - 1;
  if (takes_most && bits > 5)
    return draw.percent(70) ? draw.near_boundary(bits - 4, bits - 1)
                            : draw.between(room / 16, room);
  switch (draw.weighted({30, 30, bits > 2 ? 30 : 0, 10})) {
    case 0:
      return draw.between(1, 4);
    case 1:
      return draw.between(1, std::min<Index>(room, 40));
    case 2:
      return draw.near_boundary(1, bits - 1);
    default:
      return draw.between(1, room);
  }
}

// The product of all extents stands for the work, of the kernel and of its reference.
bool draw_extents(Draw& draw, Case& test, Index work) {
  const reference::Signature& signature = *test.op->signature;
  const std::size_t named = signature.dimensions.size();
  test.shape.assign(named + (signature.has_batch() ? draw.weighted({15, 45, 30, 10}) : 0), 1);
  const bool has_a_long_one = draw.percent(work > 10000 ? 80 : 35);
  const Index empty =
      test.shape.empty() || !draw.percent(4) ? -1 : draw.below(std::ssize(test.shape));
  unsigned known = 0;
  for (const std::size_t dimension : draw_order(draw, test.shape.size())) {
    const Index least = static_cast<Index>(dimension) == empty ? 0 : 1;
    ExtentSearch search(signature, test.shape, known, dimension);
    // A dimension that counts twice gets more work, to reach past a tile or two.
    const Index room =
        signature.power_of(dimension) > 1 ? extent_for_work(signature, dimension, 4 * work) : work;
    Index target = least * draw_extent(draw, room, has_a_long_one && known == 0);
    if (!search.mentioned().empty() && draw.percent(20)) {
      // A limit in the millions is beyond a case of this size.
      if (const Index number = draw.one_of(search.mentioned());
          number <= extent_for_work(signature, dimension, std::max<Index>(4 * work, 16384)))
        target = number;
    }
    const std::optional<Index> extent = search.nearest(target, least);
    if (!extent) return false;
    test.shape[dimension] = *extent;
    known |= 1U << dimension;
    const Index taken = work_of(Shape(signature.power_of(dimension), std::max<Index>(*extent, 1)));
    work = std::max<Index>(work / taken, 1);
  }
  return true;
}

Index rounded_up(Index value, Index unit) { return (value + unit - 1) / unit * unit; }

Shape draw_strides(Draw& draw, const Shape& shape, Spacing spacing, Index unit) {
  std::vector<std::size_t> inner_first(shape.size());
  std::iota(inner_first.rbegin(), inner_first.rend(), 0);
  const bool is_free = spacing == Spacing::strided;
  if (is_free && draw.percent(50)) inner_first = draw_order(draw, shape.size());
  Shape strides(shape.size());
  Index stride = is_free && draw.percent(30) ? unit * draw.between(2, 3) : 1;
  for (const std::size_t axis : inner_first) {
    strides[axis] = stride;
    stride *= std::max<Index>(shape[axis], 1);
    if (axis == inner_first[0] || (is_free && draw.percent(30)))
      stride = rounded_up(stride + draw.one_of<Index>({0, 1, 1, 3, 8, 64}), unit);
  }
  return strides;
}

}  // namespace

void draw_operand_layouts(Draw& draw, Case& test, const Claim& claim) {
  const bool has_offsets = draw.percent(30);
  for (std::size_t place = 0; place < test.operands.size(); ++place) {
    const reference::Operand& operand = test.op->signature->operands[place];
    if (operand.is_scalar) continue;
    const DType dtype = operand.dtype.value_or(test.dtype);
    const Index unit = alignment_of(operand, dtype, claim) / size_of(dtype);
    TensorSpec& spec = test.operands[place];
    if (has_offsets && draw.percent(50))
      spec.offset = unit * draw.one_of<Index>({1, 1, 2, 3, 4, 7});
    if (operand.spacing == Spacing::dense || draw.percent(40)) continue;
    const Shape shape = shape_of(test, operand);
    spec.strides = draw_strides(draw, shape, operand.spacing, unit);
    if (spec.strides == fixtures::row_major_strides(shape)) spec.strides.reset();
  }
}

Case draw_signature_case(Draw& draw, const reference::SharedOperation& op, const Claim& claim,
                         bool is_large) {
  constexpr int most_tries = 200;
  constexpr std::array<Index, 3> small_work{256, 2048, 8192};
  constexpr Index large_work = Index{1} << 17;
  const Index work = is_large ? large_work : small_work[draw.weighted({35, 50, 15})];
  Case test{.op = op, .dtype = claim.dtype};
  test.operands.resize(op->signature->operands.size());
  std::optional<Case> valid;
  for (int tries = 0; tries < most_tries; ++tries) {
    const bool is_whole = draw_extents(draw, test, work);
    if (!is_valid(test)) continue;
    valid = test;
    // Constraints may force a larger case, which is the last resort.
    const Index most =
        tries < most_tries / 2 ? std::max<Index>(8 * work, 65536) : most_signature_elements;
    const bool is_too_much = tries < most_tries / 2 && work_of(test) > 8 * most;
    if (!is_whole || broken_constraint(test) || resolve(test).count > most || is_too_much) continue;
    draw_operand_layouts(draw, test, claim);
    draw_operand_values(draw, test, claim);
    test.schedule = static_cast<std::uint64_t>(draw.below(1000));
    return test;
  }
  if (!valid)
    throw fixtures::BadInput("operation '" + op->name +
                             "': no dimensions were found that give every operand a shape");
  return *valid;
}

}  // namespace assay::properties
