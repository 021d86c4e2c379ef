#include "properties/contract/host_reference.hpp"

#include "properties/contract/scope.hpp"

namespace assay::properties {
namespace {

using reference::Interval;

constexpr Real last_consecutive_double = 0x1p53L;

// Judging by a rounded integer would fail a right kernel, or pass a wrong one.
void require_doubles_to_do(bool they_do) {
  if (!they_do)
    throw Unsupported{"its reference works in doubles, which cannot hold these integers"};
}

}  // namespace

reference::RowReference rows_by(const AssayDefinition& definition, DType dtype, DType output) {
  return [definition, dtype, output](const reference::Rows& rows) {
    const bool in_doubles = definition.reference != nullptr;
    const std::size_t outputs = definition.form == ASSAY_ROWS ? rows[0].size() : 1;
    // Never empty, so that a reference may write its first output whatever the row's length.
    std::vector<double> want(outputs + 1, NAN);
    std::vector<double> error(want.size());
    std::vector<std::int64_t> integer_want(want.size());
    AssayRow row{
        std::ssize(rows[0]), {}, {}, want.data(), is_float(output) ? nullptr : integer_want.data(),
        error.data()};
    std::array<std::vector<double>, max_inputs> doubles;
    std::array<std::vector<std::int64_t>, max_inputs> integers;
    for (int input = 0; input < definition.input_count; ++input) {
      doubles[input].assign(rows[input].begin(), rows[input].end());
      row.inputs[input] = doubles[input].data();
      if (is_float(dtype)) continue;
      if (in_doubles) require_doubles_to_do(std::ranges::equal(doubles[input], rows[input]));
      integers[input].assign(rows[input].begin(), rows[input].end());
      row.integers[input] = integers[input].data();
    }
    if (in_doubles) {
      definition.reference(definition.context, row.inputs, row.count, row.want, row.error);
    } else {
      definition.exact_reference(definition.context, &row);
    }

    std::vector<Interval> allowed;
    allowed.reserve(outputs);
    for (std::size_t each = 0; each < outputs; ++each) {
      const Real value = std::isnan(want[each]) && !is_float(output)
                             ? static_cast<Real>(integer_want[each])
                             : want[each];
      const bool has_error = std::isfinite(value) && error[each] > 0;
      if (in_doubles && !is_float(dtype) && output == DType::i64 && !has_error)
        require_doubles_to_do(std::fabs(value) < last_consecutive_double);
      allowed.push_back(has_error ? Interval::around(value, error[each])
                                  : Interval::exactly(value));
    }
    return allowed;
  };
}

}  // namespace assay::properties
