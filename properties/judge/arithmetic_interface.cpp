#include "properties/judge/arithmetic_interface.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "reference/bounded/steps.hpp"

namespace assay::properties {
namespace {

using reference::Bounded;
using reference::BoundedArithmetic;
using reference::Step;

static_assert(sizeof(Bounded) == sizeof(AssayNumber) && std::is_trivially_copyable_v<Bounded>);

std::int64_t steps_so_far = 0;

const std::vector<Step>& steps() {
  static const std::vector<Step> all = [] {
    std::vector<Step> both(reference::plain_steps().begin(), reference::plain_steps().end());
    both.insert(both.end(), reference::library_steps().begin(), reference::library_steps().end());
    return both;
  }();
  return all;
}

const BoundedArithmetic& arithmetic_in(const void* context) {
  return *static_cast<const BoundedArithmetic*>(context);
}

std::int32_t find_step(const char* name) {
  const auto found = std::ranges::find(steps(), std::string_view(name), &Step::name);
  return found == steps().end() ? -1 : static_cast<std::int32_t>(found - steps().begin());
}

// What is computed from a number that is not set is not set either.
void apply(const void* context, std::int32_t place, std::int64_t count,
           const AssayNumber* const* arguments, const std::int64_t* strides, AssayNumber* results) {
  const Step& step = steps().at(place);
  Step::Arguments x;
  steps_so_far += count;
  for (std::int64_t each = 0; each < count; ++each) {
    bool is_set = true;
    for (int input = 0; input < step.inputs; ++input) {
      x[input] = unpacked(arguments[input][each * strides[input]]);
      is_set = is_set && x[input].kind != Bounded::Kind::unset;
    }
    results[each] = is_set ? packed(step.apply(arithmetic_in(context), x)) : AssayNumber{};
  }
}

void from_reals(const void* context, std::int64_t count, const double* values,
                AssayNumber* results) {
  for (std::int64_t each = 0; each < count; ++each)
    results[each] = packed(arithmetic_in(context).real(values[each]));
}

void from_integers(const void* context, std::int64_t count, const std::int64_t* values,
                   AssayNumber* results) {
  for (std::int64_t each = 0; each < count; ++each)
    results[each] =
        packed(arithmetic_in(context).integer(static_cast<reference::Real>(values[each])));
}

void convert(const void* context, std::int32_t dtype, std::int64_t count,
             const AssayNumber* numbers, AssayNumber* results) {
  for (std::int64_t each = 0; each < count; ++each) {
    const Bounded number = unpacked(numbers[each]);
    results[each] =
        number.kind == Bounded::Kind::unset
            ? AssayNumber{}
            : packed(arithmetic_in(context).converted(number, reference::all_dtypes.at(dtype)));
  }
}

void ranges(const void* context, std::int64_t count, const AssayNumber* numbers,
            AssayRange* results) {
  for (std::int64_t each = 0; each < count; ++each) {
    const Bounded number = unpacked(numbers[each]);
    const reference::Interval value = arithmetic_in(context).settled(number);
    results[each] = {static_cast<double>(value.ideal), static_cast<double>(value.low),
                     static_cast<double>(value.high), value.allows_nan ? 1 : 0,
                     number.is_integer() ? 1 : 0};
  }
}

}  // namespace

std::int64_t steps_taken() { return steps_so_far; }

AssayNumber packed(const Bounded& number) {
  AssayNumber result;
  std::memcpy(&result, &number, sizeof(result));
  return result;
}

Bounded unpacked(const AssayNumber& number) {
  Bounded result;
  std::memcpy(static_cast<void*>(&result), &number, sizeof(result));
  return result;
}

AssayArithmetic interface_to(const BoundedArithmetic& arithmetic) {
  return {&arithmetic, find_step, apply, from_reals, from_integers, convert, ranges};
}

}  // namespace assay::properties
