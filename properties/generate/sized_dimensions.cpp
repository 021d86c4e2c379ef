#include "properties/generate/sized_dimensions.hpp"

#include "properties/case/dimensions.hpp"
#include "properties/case/table.hpp"

namespace assay::properties {
namespace {

Index measure_of(const Case& test, const Size& size) {
  if (!is_valid(test)) return 0;
  return size.is_sampled ? resolve(test).count : std::max(work_of(test), resolve(test).count);
}

// To the least extent that reaches the size, or as near to that as the constraints allow.
void grow(Case& test, std::size_t dimension, const Size& size) {
  Index too_small = test.shape[dimension];
  Index enough = std::max(size.elements, too_small);
  Case trial = test;
  while (enough - too_small > 1) {
    trial.shape[dimension] = too_small + (enough - too_small) / 2;
    (measure_of(trial, size) >= size.elements ? enough : too_small) = trial.shape[dimension];
  }
  ExtentSearch search(*test.op->signature, test.shape, ~0U, dimension);
  std::optional<Index> extent = search.nearest(enough, enough, 2 * enough);
  if (!extent) extent = search.nearest(enough, test.shape[dimension], enough);
  test.shape[dimension] = extent.value_or(test.shape[dimension]);
}

bool counts_indices(const Case& test, std::size_t dimension, std::size_t table) {
  for (std::size_t place = 0; place < test.operands.size(); ++place) {
    if (is_index_into(*test.op->signature, place, table) && axis_along(test, place, dimension))
      return true;
  }
  return false;
}

// Dimensions are named from the outermost, and it is mostly the rows that are many.
Index draw_long_dimension(Draw& draw, const Case& test, const Size& size) {
  const reference::Signature& signature = *test.op->signature;
  const Index named = std::ssize(signature.dimensions);
  const Index rank = std::ssize(test.shape);
  if (size.width != 0)
    return draw.percent(rank < 3 ? 90 : 65) ? std::max<Index>(named - 1, 0) : draw.below(rank);
  const Index outermost = signature.has_batch() ? named : 0;
  return draw.percent(size.is_a_line && !size.is_sampled ? 0 : 65) ? outermost : draw.below(rank);
}

}  // namespace

bool draw_sized_dimensions(Draw& draw, Case& test, const Size& size,
                           std::optional<std::size_t> table) {
  const reference::Signature& signature = *test.op->signature;
  test.shape.assign(signature.dimensions.size() + (signature.has_batch() ? draw.between(1, 2) : 0),
                    1);
  const Index rank = std::ssize(test.shape);
  if (rank == 0) return false;
  const Index first = table ? static_cast<Index>(*table) : draw_long_dimension(draw, test, size);
  // The rows of a long table are short enough that those past 2^32 elements can be judged.
  Index room = std::min<Index>(size.elements / (table ? 2 * first_plain_row : 2), 1 << 17);
  const auto draw_target = [&](Index dimension) -> Index {
    if (dimension == first) return std::max<Index>(size.width, 1);
    if (size.is_a_line || size.width > 16384) return 1;
    if (size.width != 0 || (table && counts_indices(test, dimension, *table)))
      return draw.between(1, 2);
    return draw_inner_extent(draw, extent_for_work(signature, dimension, std::max<Index>(room, 1)));
  };
  unsigned known = 0;
  for (Index turn = 1; turn <= rank; ++turn) {
    const Index dimension = (first + turn) % rank;
    const auto extent = ExtentSearch(signature, test.shape, known, dimension)
                            .nearest(draw_target(dimension), 1, max_elements);
    if (!extent) return false;
    test.shape[dimension] = *extent;
    known |= 1U << dimension;
    room /= work_of(Shape(signature.power_of(dimension), *extent));
  }
  if (size.width != 0) return test.shape[first] == size.width;
  for (Index turn = 0; turn < rank && measure_of(test, size) < size.elements; ++turn)
    grow(test, (first + turn) % rank, size);
  return measure_of(test, size) > size.elements / 2 && measure_of(test, size) / 4 < size.elements;
}

void index_the_last_rows(Case& test, std::size_t table) {
  for (std::size_t place = 0; place < test.operands.size(); ++place) {
    const reference::Operand& operand = test.op->signature->operands[place];
    if (operand.is_input && axis_along(test, place, table)) test.operands[place].values = {};
    const auto range = range_of(test, operand);
    if (!range || !is_index_into(*test.op->signature, place, table)) continue;
    test.operands[place].values = {RecipeKind::uniform,
                                   {std::ceil(range->most * 31 / 32), range->most}};
    test.operands[place].set.clear();
  }
}

}  // namespace assay::properties
