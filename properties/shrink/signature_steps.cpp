#include "properties/shrink/signature_steps.hpp"

#include <set>
#include <utility>

#include "properties/case/dimensions.hpp"
#include "properties/case/signature_case.hpp"
#include "properties/shrink/reshape.hpp"

namespace assay::properties {
namespace {

using Offer = std::function<void(const Case&)>;

constexpr Index most_spelled = 4096;
constexpr Index few = 8;

template <class Edit>
Case edited(Case test, Edit change) {
  change(test);
  return test;
}

// Gives an operand of `part` the values that it had in `whole`, from `skipped` on along
// `dimension`.
void copy_values(const Case& whole, const Problem& problem, std::size_t place,
                 std::size_t dimension, Index skipped, Case& part) {
  const reference::Signature& signature = *whole.op->signature;
  const reference::Operand& operand = signature.operands[place];
  const Input& from = problem.operands[place];
  const fixtures::Layout kept{shape_of(part, operand), from.index_steps};
  if (!operand.is_input || kept.count() == 0 || kept.shape.size() != from.layout.shape.size() ||
      !std::ranges::equal(kept.shape, from.layout.shape, std::less_equal{}))
    return;
  const std::size_t batch = kept.shape.size() - operand.extents.size();
  Index first = 0;
  for (std::size_t axis = 0; axis < kept.shape.size(); ++axis) {
    const bool is_along = axis < batch
                              ? signature.dimensions.size() + axis == dimension
                              : (operand.extents[axis - batch].uses() >> dimension & 1U) != 0;
    if (is_along && skipped > 0)
      first += (from.layout.shape[axis] - kept.shape[axis]) * from.index_steps[axis];
  }
  const fixtures::Pattern pattern = operand_pattern(whole, problem, place);
  std::vector<Real> values;
  kept.walk(0, kept.count(), [&](Index /*logical*/, Index offset) {
    values.push_back(readable(from.dtype, pattern.at(first + offset)));
    return true;
  });
  const bool is_constant = std::ranges::all_of(
      values, [&](Real value) { return reference::is_same_value(value, values[0]); });
  if (is_constant) values.resize(1);
  part.operands[place].values = {is_constant ? RecipeKind::constant : RecipeKind::list,
                                 std::move(values)};
  part.operands[place].set.clear();
}

void offer_smaller(const Case& test, std::size_t dimension, Index target, const Offer& offer) {
  if (const auto extents = with_smaller_dimension(test, dimension, target))
    offer(with_dimensions(test, *extents));
}

// For a fault that depends only on the count of elements.
void offer_merged_dimensions(const Case& test, const Offer& offer) {
  for (std::size_t from = 0; from < test.shape.size(); ++from) {
    for (std::size_t to = test.shape.size(); to-- > 0;) {
      if (from == to || test.shape[from] < 2 || test.shape[to] < 2) continue;
      Shape extents = test.shape;
      extents[to] = work_of({extents[to], std::exchange(extents[from], 1)});
      offer(with_dimensions(test, extents));
    }
  }
}

void offer_smaller_dimensions(const Case& test, const Offer& offer) {
  const std::size_t named = test.op->signature->dimensions.size();
  for (std::size_t dimension = 0; dimension < test.shape.size(); ++dimension) {
    const Index extent = test.shape[dimension];
    if (dimension >= named && extent == 1) {
      offer(edited(test, [&](Case& c) {
        c.shape.erase(c.shape.begin() + static_cast<std::ptrdiff_t>(dimension));
        for (TensorSpec& spec : c.operands) spec.strides.reset();
      }));
    }
    // Faults often depend on a remainder, so the quotient is shrunk by itself too.
    std::set<Index> targets{1, 2, 3};
    if (std::ranges::count(test.shape, 0) > 0) targets.insert(0);
    for (Index step = extent / 2; step > 0; step /= 2)
      targets.insert({extent - step, extent - step / 32 * 32});
    for (const Index target : targets) {
      if (target < extent) offer_smaller(test, dimension, target, offer);
    }
  }
}

// A smaller shape moves a recipe's values, so a fault that one of them triggers needs them spelled.
void offer_slices(const Case& test, const Problem& problem, const Offer& offer) {
  if (problem.count > most_spelled) return;
  for (std::size_t dimension = 0; dimension < test.shape.size(); ++dimension) {
    const Index extent = test.shape[dimension];
    for (const Index target :
         std::set<Index>{(extent + 1) / 2, extent <= few ? extent - 1 : extent}) {
      if (target <= 0 || target == extent) continue;
      offer_smaller(test, dimension, target, [&](const Case& smaller) {
        for (const Index skipped : {Index{0}, extent - target}) {
          if (!is_valid(smaller)) return;
          offer(edited(smaller, [&](Case& part) {
            for (std::size_t place = 0; place < part.operands.size(); ++place)
              copy_values(test, problem, place, dimension, skipped, part);
          }));
        }
      });
    }
  }
}

void offer_plainer_operand(const Case& test, const Problem& problem, std::size_t place,
                           const Offer& offer) {
  const TensorSpec& spec = test.operands[place];
  const auto edit = [&](auto change) {
    offer(edited(test, [&](Case& c) { change(c.operands[place]); }));
  };
  edit([](TensorSpec& s) { s = {}; });
  edit([](TensorSpec& s) { s.strides.reset(); });
  for (const Index offset : {0, 1}) edit([&](TensorSpec& s) { s.offset = offset; });
  if (!test.op->signature->operands[place].is_input) return;
  for (const Recipe& plain :
       {Recipe{}, Recipe{RecipeKind::constant, {1}}, Recipe{RecipeKind::constant, {2}}})
    edit([&](TensorSpec& s) { s.values = plain; });
  for (std::ptrdiff_t planted = 0; planted < std::ssize(spec.set); ++planted)
    edit([&](TensorSpec& s) { s.set.erase(s.set.begin() + planted); });
  if (problem.operands[place].layout.count() <= few)
    offer(edited(test, [&](Case& c) { copy_values(test, problem, place, 0, 0, c); }));
  if (spec.values.kind != RecipeKind::list || std::ssize(spec.values.arguments) > 2 * few) return;
  for (std::size_t each = 0; each < spec.values.arguments.size(); ++each) {
    for (const Real plain : {0, 1}) edit([&](TensorSpec& s) { s.values.arguments[each] = plain; });
  }
}

}  // namespace

void offer_signature_steps(const Case& test, const Offer& offer) {
  const Problem problem = resolve(test);
  offer(edited(test, [](Case& c) {
    c = {.op = c.op,
         .dtype = c.dtype,
         .shape = c.shape,
         .operands = decltype(c.operands)(c.operands.size()),
         .is_sampled = c.is_sampled,
         .earlier = c.earlier};
  }));
  offer(with_default_values(test));
  offer_smaller_dimensions(test, offer);
  offer_merged_dimensions(test, offer);
  for (std::size_t place = 0; place < test.operands.size(); ++place)
    offer_plainer_operand(test, problem, place, offer);
  offer_slices(test, problem, offer);
  offer(edited(test, [](Case& c) { c.schedule = 0; }));
  offer(edited(test, [](Case& c) { c.seed = 0; }));
  offer(edited(test, [](Case& c) { c.limits = {}; }));
  for (const auto limit :
       {&Limits::grid, &Limits::block, &Limits::waves, &Limits::grain, &Limits::shared})
    offer(edited(test, [&](Case& c) { c.limits.*limit = 0; }));
}

}  // namespace assay::properties
