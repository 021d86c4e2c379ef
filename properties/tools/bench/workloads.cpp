#include "properties/tools/bench/workloads.hpp"

#include <fmt/core.h>

#include <set>

#include "fixtures/system/errors.hpp"
#include "properties/case/line.hpp"

namespace assay::properties {
namespace {

constexpr std::pair<std::string_view, std::string_view> standard[] = {
    {"copy", "op=copy dtype=f32 shape=268435456"},
    {"add_f32", "op=add dtype=f32 shape=268435456"},
    {"add_f16_odd", "op=add dtype=f16 shape=268435457"},
    {"add_f16_offset", "op=add dtype=f16 shape=268435456 offset=1 b.offset=1"},
    {"add_u8_huge", "op=add dtype=u8 shape=4294967301"},
    {"bias_f16", "op=add dtype=f16 shape=16384x16384 b.shape=16384"},
    {"bias_f32_rgb", "op=add dtype=f32 shape=67108864x3 b.shape=3"},
    {"add_transposed", "op=add dtype=f32 shape=16384x16384 b.strides=1,16384"},
    {"cast_f32_f16", "op=cast dtype=f32 shape=268435456 out.dtype=f16"},
    {"tanh_fma_bf16", "op=tanh_fma dtype=bf16 shape=268435456"},
    {"sum_f32", "op=sum dtype=f32 shape=268435456"},
    {"sum_f64", "op=sum dtype=f64 shape=134217728"},
    {"sum_f16_odd", "op=sum dtype=f16 shape=536870913"},
    {"max_u8_huge", "op=max dtype=u8 shape=4294967301"},
    {"argmax_f16", "op=argmax dtype=f16 shape=536870912"},
    {"sum_sqdiff_f16", "op=sum_sqdiff dtype=f16 shape=268435456"},
    {"rows_3", "op=sum dtype=f32 shape=67108864x3 axes=1"},
    {"rows_16", "op=sum dtype=f16 shape=33554432x16 axes=1"},
    {"rows_255", "op=sum dtype=f16 shape=2097152x255 axes=1"},
    {"rows_square", "op=sum dtype=f32 shape=16384x16384 axes=1"},
    {"rows_few_long", "op=sum dtype=f16 shape=33x16777217 axes=1"},
    {"rows_argmax_vocab", "op=argmax dtype=bf16 shape=8192x50257 axes=1"},
    {"cols_3", "op=sum dtype=f32 shape=67108864x3 axes=0"},
    {"cols_255", "op=sum dtype=f16 shape=2097152x255 axes=0"},
    {"cols_square", "op=sum dtype=f32 shape=16384x16384 axes=0"},
    {"cols_short", "op=max dtype=f16 shape=7x67108865 axes=0"},
    {"middle_axis", "op=sum dtype=f16 shape=512x1024x1023 axes=1"},
    {"nchw_var", "op=var dtype=f16 shape=512x256x56x56 axes=0,2,3 correction=1"},
    {"logsumexp_vocab", "op=logsumexp dtype=bf16 shape=8192x50257 axes=1"},
    {"softmax_vocab", "op=softmax dtype=bf16 shape=8192x50257 axes=1"},
    {"softmax_127", "op=softmax dtype=f16 shape=2097152x127 axes=1"},
    {"small_add_1k", "op=add dtype=f32 shape=1024"},
    {"small_sum_1k", "op=sum dtype=f32 shape=1024"},
    {"small_sum_64k", "op=sum dtype=f32 shape=65536"},
    {"small_sum_1m", "op=sum dtype=f32 shape=1048576"},
};

// Timing on constants would flatter a kernel, and hide a wrong index from the check before it.
Workload with_random_data(std::string_view name, std::string_view line,
                          const Catalogue& catalogue = {}) {
  Workload workload{std::string(name), parse_line(line, catalogue)};
  for (std::size_t place = 0; place < workload.test.operands.size(); ++place) {
    const reference::Operand& operand = workload.test.op->signature->operands[place];
    Recipe& values = workload.test.operands[place].values;
    if (values.kind == RecipeKind::exact && operand.is_input && !operand.is_scalar &&
        !operand.range && is_float(operand.dtype.value_or(workload.test.dtype)))
      values = {RecipeKind::normal, {0, 1}};
  }
  for (TensorSpec& input : workload.test.inputs) {
    if (workload.test.op->signature || input.values.kind != RecipeKind::exact) continue;
    input.values = is_float(workload.test.dtype) ? Recipe{RecipeKind::normal, {0, 1}}
                                                 : Recipe{RecipeKind::bits};
  }
  return workload;
}

}  // namespace

std::vector<Workload> standard_workloads() {
  std::vector<Workload> workloads;
  for (const auto& [name, line] : standard) workloads.push_back(with_random_data(name, line));
  return workloads;
}

Workload find_workload(std::string_view name_or_line, const Catalogue& catalogue) {
  if (name_or_line.find('=') != std::string_view::npos)
    return with_random_data(name_or_line, name_or_line, catalogue);
  std::string names;
  for (const auto& [name, line] : standard) {
    if (name == name_or_line) return with_random_data(name, line);
    names += fmt::format(" {}", name);
  }
  throw fixtures::BadInput(
      fmt::format("'{}' is neither a case line nor one of the workloads:{}", name_or_line, names));
}

std::vector<Workload> width_workloads() {
  constexpr Index bytes = Index{1} << 30;
  std::set<Index> widths{5, 6, 10, 11, 13, 20, 100, 1000, 10000, 50257};
  for (Index power = 2; power <= 65536; power *= 2) {
    widths.insert({power - 1, power, power + 1});
    if (power < 65536) widths.insert(power + power / 2);
  }
  std::vector<Workload> workloads;
  for (const DType dtype : {DType::f16, DType::f32}) {
    for (const int axis : {1, 0}) {
      for (const Index width : widths) {
        workloads.push_back(with_random_data(
            fmt::format("{}_{}_{}", axis == 1 ? "rows" : "cols", name_of(dtype), width),
            fmt::format("op=sum dtype={} shape={}x{} axes={}", name_of(dtype),
                        bytes / size_of(dtype) / width, width, axis)));
      }
    }
  }
  return workloads;
}

}  // namespace assay::properties
