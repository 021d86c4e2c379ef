#include "properties/shrink/shrink.hpp"

#include <rapidcheck.h>

#include <set>
#include <utility>

#include "properties/case/line.hpp"
#include "properties/shrink/reshape.hpp"
#include "properties/shrink/signature_steps.hpp"

namespace assay::properties {
namespace {

constexpr Index most_spelled = 4096;
constexpr Index most_run_whole = Index{1} << 16;
// So few values are easiest to read as a list.
constexpr Index few = 8;

bool is_spelled(const TensorSpec& spec) {
  return spec.values.kind == RecipeKind::list || spec.values.kind == RecipeKind::constant;
}

// Values that a reader of the line cannot see.
bool is_obscure(const TensorSpec& spec) { return spec.values.kind >= RecipeKind::pick; }

// Every step lowers this, so shrinking ends. Fewer long axes come before shorter ones, since a
// threshold reads best as one number.
auto complexity(const Case& test) {
  const Problem problem = resolve(test);
  Index extents = 0;
  for (const Index extent : test.shape) extents += extent;
  const std::string line = to_line(test);
  return std::tuple(problem.count, test.shape.size(),
                    std::ranges::count_if(test.shape, [](Index extent) { return extent != 1; }),
                    extents,
                    std::ranges::count_if(test.inputs, is_obscure) +
                        std::ranges::count_if(test.operands, is_obscure),
                    std::count(line.begin(), line.end(), ' '), line.size(), line);
}

class Candidates {
 public:
  explicit Candidates(const Case& original) : original_(original), limit_(complexity(original)) {}

  void offer(const Case& candidate) {
    if (is_valid(candidate) && complexity(candidate) < limit_ &&
        seen_.insert(to_line(candidate)).second) {
      cases_.push_back(candidate);
    }
  }

  template <class Edit>
  void edit(Edit change) {
    Case candidate = original_;
    change(candidate);
    offer(candidate);
  }

  std::vector<Case> take() { return std::move(cases_); }

 private:
  const Case& original_;
  decltype(complexity(std::declval<Case>())) limit_;
  std::set<std::string> seen_;
  std::vector<Case> cases_;
};

void offer_fewer_options(Candidates& candidates) {
  candidates.edit([](Case& c) { c.replays = 0; });
  candidates.edit([](Case& c) { c.misuse = Misuse::none; });
  candidates.edit([](Case& c) { c.limits = {}; });
  candidates.edit([](Case& c) { c.out = {}; });
  candidates.edit([](Case& c) { c.out_alias.reset(); });
  candidates.edit([](Case& c) { c.keepdims = false; });
  candidates.edit([](Case& c) { c.atomic = false; });
  candidates.edit([](Case& c) { c.correction = 0; });
  candidates.edit([](Case& c) { c.schedule = 0; });
  for (int input = 0; input < max_inputs; ++input) {
    candidates.edit([&](Case& c) { c.inputs[input] = {}; });
    candidates.edit([&](Case& c) { c.inputs[input].strides.reset(); });
  }
}

void offer_smaller_shapes(const Case& test, Candidates& candidates) {
  for (std::size_t axis = 0; axis < test.shape.size(); ++axis) {
    if (const auto merged = with_axis_merged(test, axis)) candidates.offer(*merged);
  }
  for (std::size_t axis = 0; axis < test.shape.size(); ++axis) {
    const Index extent = test.shape[axis];
    if (extent == 1 && resolve(test).shape.size() == test.shape.size())
      candidates.offer(without_axis(test, axis));
    if (extent == 0 && std::count(test.shape.begin(), test.shape.end(), 0) > 1 &&
        resolve(test).shape == test.shape) {
      if (const Case filled = with_extent(test, axis, 1); is_valid(filled))
        candidates.offer(without_axis(filled, axis));
    }
    // Faults often depend on a remainder, so the quotient is shrunk by itself too.
    std::set<Index> extents{1, 2, 3};
    for (const Index unit : {1, 16}) {
      rc::seq::forEach(rc::shrink::towards<Index>(extent / unit, 0),
                       [&](Index smaller) { extents.insert(smaller * unit + extent % unit); });
    }
    for (const Index smaller : extents) {
      if (smaller >= extent) break;
      Case candidate = with_extent(test, axis, smaller);
      candidates.offer(candidate);
      // A fault that needs several blocks or tiles shows on fewer elements under smaller limits.
      if (test.plan_only || 2 * smaller > extent + 16) continue;
      candidate.limits.block = 32;
      if (!test.op->is_elementwise()) candidate.limits.grain = 1;
      candidates.offer(candidate);
    }
  }
}

void offer_plainer_details(const Case& test, Candidates& candidates) {
  for (int input = 0; input < max_inputs; ++input) {
    const TensorSpec& spec = test.inputs[input];
    for (const Recipe& plain : {Recipe{}, Recipe{RecipeKind::constant, {1}}}) {
      candidates.edit([&](Case& c) { c.inputs[input].values = plain; });
    }
    if (is_obscure(spec) && is_float(test.dtype)) {
      for (const Real odd :
           {reference::not_a_number, reference::infinity, -reference::infinity, -Real{0}}) {
        candidates.edit([&](Case& c) { c.inputs[input].values = {RecipeKind::constant, {odd}}; });
      }
    }
    for (std::ptrdiff_t planted = 0; planted < std::ssize(spec.set); ++planted) {
      candidates.edit(
          [&](Case& c) { c.inputs[input].set.erase(c.inputs[input].set.begin() + planted); });
    }
    if (const auto count =
            static_cast<std::size_t>(fixtures::count_of(spec.shape.value_or(test.shape)));
        spec.values.kind == RecipeKind::list && count > 0 && count < spec.values.arguments.size()) {
      candidates.edit([&](Case& c) { c.inputs[input].values.arguments.resize(count); });
    }
    for (const Index offset : {0, 1})
      candidates.edit([&](Case& c) { c.inputs[input].offset = offset; });
    candidates.edit([&](Case& c) { c.inputs[input].shape.reset(); });
  }
  candidates.edit([](Case& c) { c.out.strides.reset(); });
  for (const Index offset : {0, 1}) candidates.edit([&](Case& c) { c.out.offset = offset; });
  candidates.edit([](Case& c) { c.out_dtype.reset(); });
  candidates.edit([](Case& c) { c.axes.reset(); });
  candidates.edit([](Case& c) { c.seed = 0; });
  for (Index Limits::*limit : {&Limits::sms, &Limits::grid, &Limits::block, &Limits::waves,
                               &Limits::grain, &Limits::shared}) {
    candidates.edit([&](Case& c) { c.limits.*limit = 0; });
  }
}

// A fault that one value triggers can lie anywhere in a recipe, which a smaller shape only cuts
// short.
void offer_slices(const Case& test, Candidates& candidates) {
  const Problem problem = resolve(test);
  const Index count = problem.count;
  if (test.plan_only || test.op->inputs == 0 || count == 0 || count > most_spelled) return;
  for (const Index length : {(count + 1) / 2, count - 1}) {
    if (length == 0 || (length > count / 2 + 1 && count > few)) continue;
    candidates.offer(slice_of(test, problem, 0, length));
    candidates.offer(slice_of(test, problem, count - length, count));
  }
  if (count <= few) candidates.offer(slice_of(test, problem, 0, count));
  for (int input = 0; input < test.op->inputs; ++input) {
    const std::vector<Real>& values = test.inputs[input].values.arguments;
    for (std::size_t each = 0;
         each < values.size() && is_spelled(test.inputs[input]) && std::ssize(values) <= 2 * few;
         ++each) {
      for (const Real plain : {0, 1})
        candidates.edit([&](Case& c) { c.inputs[input].values.arguments[each] = plain; });
    }
  }
}

// A fault that depends on where a few values lie survives no slice, but needs none of the others.
void offer_planted_values(const Case& test, Candidates& candidates) {
  constexpr std::size_t most_planted = 128;
  const Problem problem = resolve(test);
  if (test.plan_only || problem.count <= few || problem.count > most_spelled) return;
  for (int input = 0; input < test.op->inputs; ++input) {
    if (test.inputs[input].shape) continue;
    for (const bool keeps_infinities : {false, true}) {
      const Case planted = with_only_non_finite(test, problem, input, keeps_infinities);
      if (planted.inputs[input].set.size() <= most_planted) candidates.offer(planted);
    }
  }
}

}  // namespace

std::vector<Case> simplifications(const Case& test) {
  if (!test.want.empty()) return {};  // it holds for this case alone
  Candidates candidates(test);
  if (const Problem problem = resolve(test);
      std::max(problem.count, problem.output.count()) <= most_run_whole)
    candidates.edit([](Case& c) { c.is_sampled = false; });
  if (test.op->signature) {
    offer_signature_steps(test, [&](const Case& candidate) { candidates.offer(candidate); });
    return candidates.take();
  }
  offer_fewer_options(candidates);
  offer_smaller_shapes(test, candidates);
  offer_plainer_details(test, candidates);
  offer_slices(test, candidates);
  offer_planted_values(test, candidates);
  return candidates.take();
}

Case shrink(const Case& failing, const std::function<bool(const Case&)>& still_fails,
            const std::function<bool()>& is_out_of_budget) {
  const auto tree = rc::shrinkable::shrinkRecur(
      failing, [](const Case& test) { return rc::seq::fromContainer(simplifications(test)); });
  std::set<std::string> tried;
  return rc::shrinkable::findLocalMin(tree,
                                      [&](const Case& candidate) {
                                        return !is_out_of_budget() &&
                                               tried.insert(to_line(candidate)).second &&
                                               still_fails(candidate);
                                      })
      .first;
}

}  // namespace assay::properties
