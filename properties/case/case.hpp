// One test case: everything that a run depends on.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "fixtures/buffers/layout.hpp"
#include "fixtures/system/text.hpp"
#include "properties/case/law.hpp"
#include "reference/catalogue/operations.hpp"

namespace assay::properties {

using fixtures::Index;
using fixtures::printable;
using fixtures::Shape;
using fixtures::shell_word;
using reference::DType;
using reference::Real;

enum class RecipeKind : std::uint8_t {
  exact,
  constant,
  iota,
  list,
  blocks,
  pick,
  uniform,
  normal,
  special,
  bits,
  midpoints
};
inline constexpr std::array<std::string_view, 11> recipe_names{
    "exact",   "const",  "iota",    "list", "blocks",   "pick",
    "uniform", "normal", "special", "bits", "midpoints"};

struct Recipe {
  RecipeKind kind = RecipeKind::exact;
  std::vector<Real> arguments{};
};

struct Planted {
  Index index;
  Real value;
};

struct TensorSpec {
  std::optional<Shape> shape{};  // further inputs only; by default the case's
  std::optional<Shape> strides{};
  Index offset = 0;
  Recipe values{};
  std::vector<Planted> set{};
};

// A way to spoil a valid call, which the subject must then refuse.
enum class Misuse : std::uint8_t {
  none,
  null_input,
  null_output,
  misaligned_input,
  misaligned_output,
  negative_extent,
  rank_too_high,
  wrong_output_shape,
  wrong_output_dtype,
  mixed_dtypes,
  axis_out_of_range,
  repeated_axis,
  overlapping_output,
  self_overlapping_output,
  count_overflow,
  span_overflow,
  short_workspace,
  null_workspace,
  misaligned_workspace,
  atomic_unavailable,
};
inline constexpr std::array<std::string_view, 20> misuse_names{"none",
                                                               "null_input",
                                                               "null_output",
                                                               "misaligned_input",
                                                               "misaligned_output",
                                                               "negative_extent",
                                                               "rank_too_high",
                                                               "wrong_output_shape",
                                                               "wrong_output_dtype",
                                                               "mixed_dtypes",
                                                               "axis_out_of_range",
                                                               "repeated_axis",
                                                               "overlapping_output",
                                                               "self_overlapping_output",
                                                               "count_overflow",
                                                               "span_overflow",
                                                               "short_workspace",
                                                               "null_workspace",
                                                               "misaligned_workspace",
                                                               "atomic_unavailable"};

// What to plan for; 0 leaves the device's or the subject's own value.
struct Limits {
  Index sms = 0;
  Index grid = 0;
  Index block = 0;
  Index waves = 0;
  Index grain = 0;
  Index shared = 0;
};

inline constexpr int max_inputs = 3;
inline constexpr int max_rank = 8;

struct Case {
  reference::SharedOperation op;
  DType dtype = DType::f32;
  Shape shape{};                // for a signature, its dimensions and then its batch axes
  std::optional<Shape> axes{};  // by default all, or the last for softmax
  bool keepdims = false;
  std::array<TensorSpec, max_inputs> inputs{};
  TensorSpec out{};
  std::optional<DType> out_dtype{};
  std::optional<int> out_alias{};  // the input that is also the output
  double correction = 0;
  bool atomic = false;
  std::uint64_t seed = 0;
  std::uint64_t schedule = 0;
  Limits limits{};
  Index replays = 0;  // of a captured graph, on the workspace that the last one left
  bool plan_only = false;
  Misuse misuse = Misuse::none;
  std::vector<Real> want{};
  std::optional<Law> fails{};          // in an expectations file
  std::vector<TensorSpec> operands{};  // of a signature, in place of `inputs` and `out`
  // Only some blocks are emulated, and only some outputs judged.
  bool is_sampled = false;
  // Calls that are made first, in the same process. They have none of their own.
  std::vector<Case> earlier{};

  [[nodiscard]] DType output_dtype() const { return out_dtype.value_or(op->default_output(dtype)); }
};

inline Case with_default_values(Case test) {
  const auto reset = [](TensorSpec& spec) {
    spec.values = {};
    spec.set.clear();
  };
  std::ranges::for_each(test.inputs, reset);
  std::ranges::for_each(test.operands, reset);
  return test;
}

}  // namespace assay::properties
