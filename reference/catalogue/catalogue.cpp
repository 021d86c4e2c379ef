#include "reference/catalogue/catalogue.hpp"

#include "reference/catalogue/functions.hpp"
#include "reference/catalogue/fused_examples.hpp"

namespace assay::reference {
namespace {

constexpr std::tuple<const char*, DTypeSet, Fold> folds[] = {
    {"sum", every_dtype, Fold::sum},       {"prod", every_dtype, Fold::prod},
    {"min", every_dtype, Fold::min},       {"max", every_dtype, Fold::max},
    {"argmin", every_dtype, Fold::argmin}, {"argmax", every_dtype, Fold::argmax},
    {"any", every_dtype, Fold::any},       {"all", every_dtype, Fold::all},
    {"mean", floats, Fold::mean},          {"var", floats, Fold::var},
    {"norm2", floats, Fold::norm2},        {"logsumexp", floats, Fold::logsumexp}};

constexpr std::tuple<const char*, DTypeSet, RowResult> row_operations[] = {
    {"softmax", floats, RowResult::share},
    {"log_softmax", floats, RowResult::log_share},
    {"cumsum", every_dtype, RowResult::sum_through},
    {"exclusive_cumsum", every_dtype, RowResult::sum_before}};

std::vector<SharedOperation> all_built_in() {
  std::vector<SharedOperation> all;
  const auto add = [&](Operation op) { all.push_back(std::make_shared<Operation>(std::move(op))); };
  for (const Function& each : functions()) {
    if (!each.name.empty())
      add({std::string(each.name), each.inputs, each.dtypes, each.at, Fold::none, each.gives});
  }
  for (const auto& [name, dtypes, fold] : folds) add({name, 1, dtypes, first_argument, fold});
  for (const auto& [name, dtypes, result] : row_operations) {
    Operation op{name, 1, dtypes, first_argument, Fold::softmax};
    op.row_result = result;
    add(std::move(op));
  }
  for (Operation& example : fused_examples()) add(std::move(example));
  return all;
}

}  // namespace

std::span<const SharedOperation> built_in_operations() {
  static const std::vector<SharedOperation> all = all_built_in();
  return all;
}

void Catalogue::define(Operation operation, DType dtype, DType output) {
  operation.is_users = true;
  own_.push_back({std::make_shared<Operation>(std::move(operation)), dtype, output});
}

SharedOperation Catalogue::find(std::string_view name, std::optional<DType> dtype,
                                std::optional<DType> output) const {
  const Defined* nearest = nullptr;
  for (const Defined& each : own_) {
    if (each.operation->name != name) continue;
    if (each.dtype == dtype &&
        each.output == output.value_or(each.operation->default_output(each.dtype)))
      return each.operation;
    if (nearest == nullptr || (each.dtype == dtype && nearest->dtype != dtype)) nearest = &each;
  }
  if (nearest != nullptr) return nearest->operation;
  for (const SharedOperation& op : built_in_operations()) {
    if (op->name == name) return op;
  }
  return nullptr;
}

std::vector<SharedOperation> Catalogue::operations() const {
  std::vector<SharedOperation> all;
  const auto add_if_found = [&](const SharedOperation& op) {
    if (find(op->name) == op) all.push_back(op);
  };
  for (const SharedOperation& op : built_in_operations()) add_if_found(op);
  for (const Defined& each : own_) add_if_found(each.operation);
  return all;
}

}  // namespace assay::reference
