#include "properties/case/values.hpp"

#include <map>
#include <numbers>
#include <unordered_map>

#include "fixtures/buffers/pages.hpp"
#include "fixtures/system/errors.hpp"

namespace assay::properties {
namespace {

using fixtures::Bits;
using fixtures::Pattern;
using reference::all_dtypes;
using reference::infinity;

// SplitMix64 (Steele, Lea and Flood). The standard's distributions differ between libraries.
class Stream {
 public:
  explicit Stream(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
  }
  std::size_t below(std::size_t limit) { return next() % limit; }
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  // Rounded to float, so that the last bits of log and cos do not show.
  float normal() {
    const double radius = std::sqrt(-2 * std::log(1 - unit()));
    return static_cast<float>(radius * std::cos(2 * std::numbers::pi * unit()));
  }

 private:
  std::uint64_t state_;
};

// Never zero, so that a dropped element changes a sum; small, so that sums stay exact.
Real small_integer(DType dtype, Stream& stream) {
  if (dtype == DType::boolean) return static_cast<Real>(stream.below(2));
  const auto magnitude = static_cast<Real>(1 + stream.below(3));
  return format_of(dtype).is_signed && stream.below(2) == 0 ? -magnitude : magnitude;
}

// On or next to a tie between two values of a narrower type.
Real near_midpoint(DType dtype, Stream& stream) {
  const DType narrow = all_dtypes[stream.below(3)];
  const Real sign = stream.below(2) == 0 ? 1 : -1;
  const Real anywhere = is_float(dtype)
                            ? decode(narrow, stream.next())
                            : static_cast<Real>(stream.next() >> (64 - format_of(dtype).precision));
  const Real lower =
      std::isfinite(anywhere) ? std::fabs(round_to(narrow, anywhere)) : largest(narrow);
  const Real midpoint = round_to(dtype, sign * (lower + ulp_at(narrow, lower) / 2));
  const int steps = static_cast<int>(stream.below(3)) - 1;
  return is_float(dtype) ? step_outwards(dtype, midpoint, steps) : midpoint + steps;
}

Bits draw(const Recipe& recipe, DType dtype, const std::vector<Real>& choices, Stream& stream) {
  const std::vector<Real>& given = recipe.arguments;
  switch (recipe.kind) {
    case RecipeKind::uniform: {
      const Real width = given[1] - given[0] + (is_float(dtype) ? 0 : 1);
      const Real value = given[0] + width * stream.unit();
      return encode(dtype, is_float(dtype) ? value : std::floor(value));
    }
    case RecipeKind::normal:
      return encode(dtype, given[0] + given[1] * stream.normal());
    case RecipeKind::bits:
      return stream.next() >> (dtype == DType::boolean ? 63 : 64 - 8 * size_of(dtype));
    case RecipeKind::midpoints:
      return encode(dtype, near_midpoint(dtype, stream));
    case RecipeKind::exact:
      return encode(dtype, small_integer(dtype, stream));
    default:
      return encode(dtype, choices[stream.below(choices.size())]);
  }
}

std::vector<Bits> counting_table(DType dtype, Index count) {
  if (size_of(dtype) == 1) count = std::min<Index>(count, dtype == DType::boolean ? 2 : 256);
  fixtures::require_host_memory(count * Index{sizeof(Bits)});
  std::vector<Bits> table(static_cast<std::size_t>(count));
  for (std::size_t index = 0; index < table.size(); ++index) {
    table[index] = encode(dtype, cast(DType::i64, dtype, static_cast<Real>(index)));
  }
  return table;
}

Pattern background(const Recipe& recipe, DType dtype, Index count, Stream stream) {
  count = std::max<Index>(count, 1);
  Pattern pattern{{}, 1, {}};
  if (recipe.kind == RecipeKind::iota) {
    pattern.table = counting_table(dtype, count);
  } else if (recipe.kind == RecipeKind::constant || recipe.kind == RecipeKind::list ||
             recipe.kind == RecipeKind::blocks) {
    for (const Real value : recipe.arguments) pattern.table.push_back(encode(dtype, value));
    const auto entries = static_cast<Index>(pattern.table.size());
    if (recipe.kind == RecipeKind::blocks && entries > 1)
      pattern.run = (count + entries - 1) / entries;
  } else {
    const std::vector<Real> choices =
        recipe.kind == RecipeKind::special ? special_values(dtype) : recipe.arguments;
    pattern.table.resize(static_cast<std::size_t>(std::min(count, recipe_period)));
    for (Bits& bits : pattern.table) bits = draw(recipe, dtype, choices, stream);
  }
  return pattern;
}

Pattern background_of(const Recipe& recipe, std::uint64_t seed, const Input& input, int which) {
  return background(recipe, input.dtype, input.layout.count(),
                    Stream(Stream(seed).next() + static_cast<std::uint64_t>(which)));
}

// Along an axis of stride 0 only the first element is stored.
void keep_stored_elements(const Input& input, Pattern& pattern) {
  const fixtures::Layout in_view{input.stored.shape,
                                 fixtures::row_major_strides(input.layout.shape)};
  if (pattern.table.size() == 1 || in_view.span() == in_view.count()) return;
  fixtures::require_host_memory(in_view.count() * Index{sizeof(Bits)});
  std::vector<Bits> table;
  table.reserve(static_cast<std::size_t>(in_view.count()));
  in_view.walk(0, in_view.count(), [&](Index /*stored*/, Index logical) {
    table.push_back(pattern.background_at(logical));
    return true;
  });
  pattern = {std::move(table), 1, {}};
}

// Where elements share an address, the first one's value is everyone's.
void settle_shared_elements(const fixtures::Layout& layout, Pattern& pattern) {
  std::unordered_map<Index, Bits> memory;
  std::vector<Bits> table;
  layout.walk(0, layout.count(), [&](Index logical, Index offset) {
    table.push_back(memory.emplace(offset, pattern.at(logical)).first->second);
    return true;
  });
  pattern = {std::move(table), 1, {}};
}

// From an index of the view to that of the stored element behind it.
Index stored_index(const Input& input, Index logical) {
  const auto own_axes = static_cast<std::ptrdiff_t>(input.layout.shape.size());
  return fixtures::Layout{input.layout.shape,
                          {input.index_steps.end() - own_axes, input.index_steps.end()}}
      .offset_of(logical);
}

}  // namespace

std::vector<Real> special_values(DType dtype) {
  std::vector<Real> values{0, 1, -1, 2, largest(dtype), least(dtype)};
  if (!is_float(dtype)) {
    values.insert(values.end(), {largest(dtype) - 1, least(dtype) + 1, 127, 128, 255, 256, 65520,
                                 0x1p24L + 1, 0x1p31L, 0x1p32L});
    return values;
  }
  const Real tiny = smallest_subnormal(dtype);
  for (const Real magnitude :
       {Real{0}, infinity, tiny, smallest_normal(dtype) - tiny, smallest_normal(dtype),
        1 + 2 * unit_roundoff(dtype), 0.5L, 88.5L, 128.0L, 255.5L, 0x1p31L, 0x1p63L}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  values.push_back(reference::not_a_number);
  return values;
}

Pattern pattern_of(const TensorSpec& spec, std::uint64_t seed, const Input& input, int which) {
  Pattern pattern = background_of(spec.values, seed, input, which);
  keep_stored_elements(input, pattern);
  std::map<Index, Bits> planted;
  for (const Planted& each : spec.set)
    planted[stored_index(input, each.index)] = encode(input.dtype, each.value);
  pattern.planted.assign(planted.begin(), planted.end());
  if (input.stored.may_overlap_itself()) settle_shared_elements(input.stored, pattern);
  return pattern;
}

std::vector<Bits> table_of(const Case& test, const Input& input, int which) {
  return background_of(test.inputs[which].values, test.seed, input, which).table;
}

Real fill_value(const Case& test) {
  return decode(test.dtype,
                background(test.inputs[0].values, test.dtype, 1, Stream(test.seed)).table[0]);
}

}  // namespace assay::properties
