#include <fmt/format.h>

#include "properties/case/line.hpp"

namespace assay::properties {
namespace {

std::string numbers_text(const std::vector<Real>& values) {
  std::string text;
  for (const Real value : values) text += (text.empty() ? "" : ",") + number_text(value);
  return text;
}

class LineWriter {
 public:
  template <class Value>
  void word(std::string_view prefix, std::string_view key, const Value& value) {
    fmt::format_to(std::back_inserter(line_), "{}{}{}={}", line_.empty() ? "" : " ", prefix, key,
                   value);
  }

  template <class Number>
  void unless_zero(std::string_view key, Number value) {
    if (value != 0) word("", key, value);
  }

  void shape(std::string_view prefix, const Shape& extents) {
    word(prefix, "shape", extents.empty() ? "scalar" : fmt::to_string(fmt::join(extents, "x")));
  }

  void tensor(std::string_view prefix, const TensorSpec& spec, bool is_scalar = false) {
    if (spec.shape) shape(prefix, *spec.shape);
    if (spec.strides && !spec.strides->empty())
      word(prefix, "strides", fmt::to_string(fmt::join(*spec.strides, ",")));
    if (spec.offset != 0) word(prefix, "offset", spec.offset);
    if (is_scalar && spec.values.kind == RecipeKind::constant) {
      word(prefix, "value", numbers_text(spec.values.arguments));
    } else if (spec.values.kind != RecipeKind::exact) {
      word(prefix, "values",
           fmt::format("{}{}{}", recipe_names[static_cast<std::size_t>(spec.values.kind)],
                       spec.values.arguments.empty() ? "" : ":",
                       numbers_text(spec.values.arguments)));
    }
    std::string set;
    for (const Planted& planted : spec.set) {
      set +=
          fmt::format("{}{}:{}", set.empty() ? "" : ",", planted.index, number_text(planted.value));
    }
    if (!set.empty()) word(prefix, "set", set);
  }

  void arguments(const Case& test, const reference::Signature& signature) {
    std::vector<std::string> named;
    named.reserve(signature.dimensions.size());
    for (const std::string& name : signature.dimensions)
      named.push_back(fmt::format("{}:{}", name, test.shape[named.size()]));
    if (!named.empty()) word("", "dims", fmt::to_string(fmt::join(named, ",")));
    if (const auto batch = test.shape.begin() + std::ssize(named); batch != test.shape.end())
      word("", "batch", fmt::to_string(fmt::join(batch, test.shape.end(), "x")));
    for (std::size_t place = 0; place < test.operands.size(); ++place)
      tensor(signature.operands[place].name + ".", test.operands[place],
             signature.operands[place].is_scalar);
  }

  std::string take() { return std::move(line_); }

 private:
  std::string line_;
};

}  // namespace

std::string number_text(Real value, DType dtype) {
  if (std::isnan(value)) return "nan";
  if (value == 0) return std::signbit(value) ? "-0" : "0";
  if (std::fabs(value) <= 0x1p63L && value == std::trunc(value) && value != 0x1p63L) {
    return fmt::to_string(static_cast<std::int64_t>(value));
  }
  if (value > 0 && value < 0x1p64L && static_cast<double>(value) != value &&
      value == std::trunc(value))
    return fmt::to_string(static_cast<std::uint64_t>(value));
  if (dtype != DType::f64 && is_float(dtype)) return fmt::to_string(static_cast<float>(value));
  return fmt::to_string(static_cast<double>(value));
}

std::string to_line(const Case& test) {
  constexpr std::array<std::string_view, max_inputs> prefixes{"", "b.", "c."};
  LineWriter line;
  line.word("", "op", test.op->name);
  line.word("", "dtype", name_of(test.dtype));
  if (test.op->signature) {
    line.arguments(test, *test.op->signature);
  } else {
    line.shape("", test.shape);
  }
  if (test.axes)
    line.word("", "axes", test.axes->empty() ? "none" : fmt::to_string(fmt::join(*test.axes, ",")));
  line.unless_zero("keepdims", test.keepdims ? 1 : 0);
  for (int input = 0; input < std::max(test.op->inputs, 1); ++input) {
    line.tensor(prefixes[input], test.inputs[input]);
  }
  if (test.out_dtype) line.word("out.", "dtype", name_of(*test.out_dtype));
  line.tensor("out.", test.out);
  if (test.out_alias) line.word("out.", "alias", static_cast<char>('a' + *test.out_alias));
  line.unless_zero("correction", test.correction);
  if (test.atomic) line.word("", "combine", "atomic");
  line.unless_zero("seed", test.seed);
  line.unless_zero("sms", test.limits.sms);
  line.unless_zero("grid", test.limits.grid);
  line.unless_zero("block", test.limits.block);
  line.unless_zero("waves", test.limits.waves);
  line.unless_zero("grain", test.limits.grain);
  line.unless_zero("shared", test.limits.shared);
  line.unless_zero("schedule", test.schedule);
  line.unless_zero("replays", test.replays);
  if (test.plan_only) line.word("", "mode", "plan");
  if (test.is_sampled) line.word("", "mode", "sample");
  if (test.misuse != Misuse::none)
    line.word("", "misuse", misuse_names[static_cast<std::size_t>(test.misuse)]);
  if (!test.want.empty()) line.word("", "want", numbers_text(test.want));
  if (test.fails) line.word("", "fails", name_of(*test.fails));
  std::string calls;
  for (const Case& earlier : test.earlier) calls += to_line(earlier) + " then ";
  return calls + line.take();
}

}  // namespace assay::properties
