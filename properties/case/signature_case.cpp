#include "properties/case/signature_case.hpp"

#include <fmt/format.h>

#include <set>

#include "fixtures/buffers/pages.hpp"
#include "fixtures/system/errors.hpp"
#include "properties/case/values.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;
using fixtures::Bits;
using reference::Operand;
using reference::Order;

// The nearest value of the dtype that is not beyond `end`.
Real rounded_inwards(DType dtype, Real end, bool is_upper) {
  const Real nearest = round_to(dtype, end);
  if (is_upper ? nearest <= end : nearest >= end) return nearest;
  const Real from = nearest == 0 ? std::copysign(Real{0}, end) : nearest;
  return step_outwards(dtype, from, std::signbit(from) == is_upper ? 1 : -1);
}

// Floats stop at the ends, and integers wrap, so that an index stays spread as its range shrinks.
Real brought_into(const ValueRange& range, DType dtype, Real value) {
  if (value >= range.least && value <= range.most) return value;
  if (is_float(dtype)) return value > range.most ? range.most : range.least;
  const Real past = std::fmod(value - range.least, range.count());
  return range.least + (past < 0 ? past + range.count() : past);
}

// Small integers where the range has them, since their sums are exact.
Recipe default_recipe(const ValueRange& range, DType dtype) {
  constexpr Real widest = 0x1p40L;
  if (is_float(dtype) && range.least <= -3 && range.most >= 3) return {};
  if (is_float(dtype) && range.least <= 1 && range.most >= 3) return {RecipeKind::pick, {1, 2, 3}};
  return {RecipeKind::uniform,
          {std::max(range.least, std::min(range.most, Real{0}) - widest),
           std::min(range.most, std::max(range.least, Real{0}) + widest)}};
}

void put_in_order(std::span<Real> row, Order order, const std::optional<ValueRange>& range) {
  if (order == Order::distinct) {
    std::set<Real> taken;
    Real spare = range->least;
    for (Real& value : row) {
      while (taken.contains(value)) value = spare++;
      taken.insert(value);
    }
    return;
  }
  std::ranges::sort(row, [](Real a, Real b) { return std::isnan(b) ? !std::isnan(a) : a < b; });
  if (order != Order::offsets) return;
  row.back() = range->most;
  row.front() = range->least;
}

fixtures::Pattern ordered(const fixtures::Pattern& pattern, const Input& stored, Order order,
                          const std::optional<ValueRange>& range) {
  const Index count = stored.layout.count();
  fixtures::require_host_memory(count * Index{sizeof(Bits)});
  std::vector<Real> row(stored.layout.shape.back());
  std::vector<Bits> table;
  for (Index first = 0; first < count; first += std::ssize(row)) {
    for (Index each = 0; each < std::ssize(row); ++each)
      row[each] = decode(stored.dtype, pattern.at(first + each));
    put_in_order(row, order, range);
    for (const Real value : row) table.push_back(encode(stored.dtype, value));
  }
  return {std::move(table), 1, {}};
}

}  // namespace

Shape shape_of(const Case& test, const Operand& operand) {
  Shape shape;
  if (operand.has_batch)
    shape.assign(test.shape.begin() + std::ssize(test.op->signature->dimensions), test.shape.end());
  for (const reference::Formula& formula : operand.extents) {
    const std::optional<Index> extent = formula.at(test.shape);
    if (!extent || *extent < 0)
      throw BadInput(fmt::format("with these dimensions, the extent {} of {} is {}", formula.text(),
                                 operand.name, extent ? "negative" : "undefined"));
    shape.push_back(*extent);
  }
  return shape;
}

Problem resolve_signature(const Case& test) {
  const reference::Signature& signature = *test.op->signature;
  if (test.operands.size() != signature.operands.size() ||
      test.shape.size() < signature.dimensions.size())
    throw BadInput("the case is of another signature");
  if (test.shape.size() >
      signature.dimensions.size() + (signature.has_batch() ? reference::most_batch_axes : 0))
    throw BadInput(signature.has_batch() ? "batch has at most 3 axes"
                                         : "batch is for a signature with '...'");
  Problem problem;
  problem.shape = test.shape;
  for (const Operand& operand : signature.operands) {
    problem.operands.push_back(stored_as(shape_of(test, operand),
                                         test.operands[problem.operands.size()],
                                         operand.dtype.value_or(test.dtype), operand.name + "."));
    problem.count = std::max(problem.count, problem.operands.back().layout.count());
  }
  problem.output_dtype = test.output_dtype();
  problem.output = problem.operands[signature.outputs[0]].layout;
  if (std::ssize(test.want) > problem.output.count())
    throw BadInput(
        fmt::format("want has {} values for {} outputs", test.want.size(), problem.output.count()));
  return problem;
}

Index work_of(const Shape& extents) {
  __int128_t work = 1;
  for (const Index extent : extents) work = std::min<__int128_t>(work * extent, max_elements);
  return static_cast<Index>(work);
}

Index work_of(const Case& test) {
  if (!test.op->signature) return work_of(test.shape);
  Shape factors;
  for (std::size_t each = 0; each < test.shape.size(); ++each)
    factors.insert(factors.end(), test.op->signature->power_of(each),
                   std::max<Index>(test.shape[each], 1));
  return work_of(factors);
}

Index extent_for_work(const reference::Signature& signature, std::size_t dimension, Index work) {
  return std::llround(std::pow(static_cast<Real>(work), Real{1} / signature.power_of(dimension)));
}

std::optional<ValueRange> range_of(const Case& test, const Operand& operand) {
  if (!operand.range) return std::nullopt;
  const DType dtype = operand.dtype.value_or(test.dtype);
  const Real low = (*operand.range)[0].at(test.shape);
  const Real high = (*operand.range)[1].at(test.shape);
  if (is_float(dtype))
    return ValueRange{rounded_inwards(dtype, low, false), rounded_inwards(dtype, high, true)};
  const Real most = operand.order == Order::offsets ? std::floor(high) : std::ceil(high) - 1;
  return ValueRange{std::max(std::ceil(low), least(dtype)), std::min(most, largest(dtype))};
}

std::optional<std::string> broken_constraint(const Case& test) {
  for (const reference::Formula& constraint : test.op->signature->constraints) {
    if (!constraint.holds(test.shape)) return "it claims only " + constraint.text();
  }
  for (const Operand& operand : test.op->signature->operands) {
    const std::optional<ValueRange> range = range_of(test, operand);
    if (!range) continue;
    const Shape shape = shape_of(test, operand);
    if (std::ranges::count(shape, 0) > 0) continue;
    if (range->least > range->most ||
        (operand.order == Order::distinct && range->count() < shape.back()) ||
        (operand.order == Order::offsets && shape.back() == 1 && range->count() > 1))
      return fmt::format("no values of {} fit its range", operand.name);
  }
  return std::nullopt;
}

fixtures::Pattern operand_pattern(const Case& test, const Problem& problem, std::size_t place) {
  const Operand& operand = test.op->signature->operands[place];
  const Input& stored = problem.operands[place];
  const std::optional<ValueRange> range = range_of(test, operand);
  if (stored.layout.count() == 0 || (range && range->least > range->most)) return {};
  TensorSpec spec = test.operands[place];
  if (range && spec.values.kind == RecipeKind::exact)
    spec.values = default_recipe(*range, stored.dtype);
  fixtures::Pattern pattern = pattern_of(spec, test.seed, stored, static_cast<int>(place));
  if (range) {
    const auto bring_in = [&](Bits& bits) {
      bits = encode(stored.dtype, brought_into(*range, stored.dtype, decode(stored.dtype, bits)));
    };
    std::ranges::for_each(pattern.table, bring_in);
    for (auto& [index, bits] : pattern.planted) bring_in(bits);
  }
  const bool has_room =
      !range || operand.order != Order::distinct || range->count() >= stored.layout.shape.back();
  return operand.order != Order::any && has_room ? ordered(pattern, stored, operand.order, range)
                                                 : pattern;
}

}  // namespace assay::properties
