#include "properties/generate/generator.hpp"

#include <gtest/gtest.h>

#include <set>

#include "properties/case/line.hpp"
#include "properties/case/problem.hpp"
#include "properties/case/values.hpp"
#include "properties/contract/offers.hpp"
#include "properties/shrink/shrink.hpp"

namespace assay::properties {
namespace {

using reference::Fold;
using C = const Case&;
using P = const Problem&;

bool is_constant(C test, Real value) {
  const TensorSpec& input = test.inputs[0];
  return input.set.empty() && input.values.kind == RecipeKind::constant &&
         reference::is_same_value(input.values.arguments[0], value);
}

// The kinds of input in fixtures/regressions/reported.cases.
// clang-format off
const std::pair<const char*, bool (*)(C, P)> reported_kinds[] = {
    {"one half", [](C c, P p) { return c.op->is_elementwise() && is_half(c.dtype) && p.count == 1; }},
    {"halves at an odd offset", [](C c, P p) { return is_half(c.dtype) && c.inputs[0].offset % 2 == 1 && p.count > 1; }},
    {"f16 partials that overflow and cancel", [](C c, P p) {
       return c.op->fold == Fold::sum && c.dtype == DType::f16 && c.inputs[0].values.kind == RecipeKind::blocks && p.reduced_count >= 8; }},
    {"an empty reduced axis", [](C c, P p) { return c.op->fold == Fold::sum && p.reduced_count == 0 && p.output.count() > 0; }},
    {"a long max of -0", [](C c, P p) { return c.op->fold == Fold::max && is_float(c.dtype) && is_constant(c, -0.0L) && p.reduced_count > 256; }},
    {"a min of infinities", [](C c, P) { return c.op->fold == Fold::min && is_constant(c, reference::infinity); }},
    {"a product across blocks at the real limits", [](C c, P p) { return c.op->fold == Fold::prod && p.reduced_count > 65536 && c.limits.grain == 0; }},
    {"argmax of one element", [](C c, P p) { return c.op->fold == Fold::argmax && p.reduced_count == 1 && p.count > 1; }},
    {"argmax of a permuted view", [](C c, P p) {
       const Shape& strides = p.inputs.empty() ? p.shape : p.inputs[0].layout.strides;
       return c.op->fold == Fold::argmax && p.reduced.count() > 1 && strides[0] > 0 && strides[0] < strides[1]; }},
    {"softmax of long odd rows", [](C c, P p) { return c.op->fold == Fold::softmax && p.reduced_count > 256 && p.reduced_count % 2 == 1 && p.count > p.reduced_count; }},
    {"over 65,535 padded rows", [](C c, P p) { return c.op->is_elementwise() && c.inputs[0].strides && p.shape.size() == 2 && p.shape[0] > 65535; }},
    {"a span past 2^31 with a count below it", [](C c, P p) { return c.op->removes_axes() && p.inputs[0].layout.span() > Index{1} << 31 && p.count < 1000; }},
    {"a map past 2^32", [](C c, P p) { return c.op->is_elementwise() && p.count > Index{1} << 32; }},
    {"a reduction past 2^32", [](C c, P p) { return c.op->removes_axes() && p.count > Index{1} << 32; }},
};
// clang-format on

TEST(Generator, ReachesTheKindOfEveryReportedCaseUnaided) {
  const Generator generator(offers_to(""), {}, 1);
  std::array<int, std::size(reported_kinds)> seen{};
  for (Index index = 0; index < 100000; ++index) {
    const Case test = generator.at(index);
    if (test.plan_only || test.misuse != Misuse::none) continue;
    const Problem problem = resolve(test);
    for (std::size_t kind = 0; kind < seen.size(); ++kind)
      seen[kind] += reported_kinds[kind].second(test, problem) ? 1 : 0;
  }
  for (std::size_t kind = 0; kind < seen.size(); ++kind)
    EXPECT_GT(seen[kind], 0) << reported_kinds[kind].first;
}

TEST(Generator, HugeCasesAlsoEndJustBelowThe32BitLimits) {
  const Generator generator(offers_to(""), {.families = {Family::huge}}, 1);
  int below = 0;
  for (Index index = 0; index < 200; ++index)
    below += resolve(generator.at(index)).count == INT32_MAX ? 1 : 0;
  EXPECT_GT(below, 0);
}

TEST(Generator, ReturnsToItsCallsForASubjectThatCompilesOnDemand) {
  const auto distinct_shapes = [](unsigned takes) {
    const Generator generator(
        {"", "", {{"sum", DType::f32, DType::f32, {.takes = takes, .max_elements = INT32_MAX}}}},
        {.families = {Family::small}}, 1);
    std::set<Shape> shapes;
    for (Index index = 20000; index < 30000; ++index) shapes.insert(generator.at(index).shape);
    return shapes.size();
  };
  EXPECT_LT(4 * distinct_shapes(ASSAY_COMPILES_ON_DEMAND), distinct_shapes(0));
}

TEST(Shrink, KeepsWhatMattersAndDropsTheRest) {
  const Case failing = parse_line(
      "op=sum dtype=f16 shape=7x9x1001 axes=0,2 keepdims=1 strides=10000,1003,1 offset=6 "
      "values=normal:0,1 set=5:1 seed=9 sms=3");
  const auto is_odd_and_long = [](C test) {
    return resolve(test).count % 2 == 1 && resolve(test).reduced_count > 40;
  };
  EXPECT_EQ(to_line(shrink(failing, is_odd_and_long, [] { return false; })),
            "op=sum dtype=f16 shape=41");
  EXPECT_EQ(to_line(shrink(failing, is_odd_and_long, [] { return true; })), to_line(failing));
}

TEST(Shrink, KeepsOnlyTheValuesWhosePlacesMatter) {
  const auto has_distant_nans = [](C test) {
    const Problem problem = resolve(test);
    const fixtures::Pattern pattern = pattern_of(test, problem.inputs[0], 0);
    std::vector<Index> places;
    for (Index index = 0; index < problem.count; ++index) {
      if (std::isnan(decode(test.dtype, pattern.at(index)))) places.push_back(index);
    }
    return !places.empty() && places.size() < 100 && places.back() - places.front() > 200;
  };
  const Case failing = parse_line("op=argmin dtype=f64 shape=270 values=special seed=399");
  ASSERT_TRUE(has_distant_nans(failing));
  EXPECT_EQ(to_line(shrink(failing, has_distant_nans, [] { return false; })),
            "op=argmin dtype=f64 shape=202 set=0:nan,201:nan");
}

TEST(Shrink, EveryGeneratedCaseShrinksToAtMostOneElement) {
  const Generator generator(offers_to(""), {}, 2);
  for (Index index = 0; index < 300; ++index) {
    const Case smallest = shrink(
        generator.at(index), [](C test) { return is_valid(parse_line(to_line(test))); },
        [] { return false; });
    EXPECT_LE(resolve(smallest).count, 1) << to_line(smallest);
  }
}

}  // namespace
}  // namespace assay::properties
