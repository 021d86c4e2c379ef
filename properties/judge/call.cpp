#include "properties/judge/call.hpp"

#include "fixtures/buffers/buffer.hpp"
#include "properties/case/values.hpp"

namespace assay::properties {
namespace {

std::uintptr_t base_of(int place) {
  return static_cast<std::uintptr_t>(place + 1) * 2 * max_elements;
}

void* moved(void* pointer, Index bytes) { return static_cast<char*>(pointer) + bytes; }

// An axis with more than one element, or null.
std::int64_t* stride_of_long_axis(AssayTensor& tensor) {
  for (int axis = 0; axis < tensor.rank; ++axis) {
    if (tensor.shape[axis] > 1) return &tensor.strides[axis];
  }
  return nullptr;
}

// Each helper spoils the call and returns true, or leaves it and returns false.
template <class Spoil>
bool when(bool applies, Spoil spoil) {
  if (applies) spoil();
  return applies;
}

AssayResult spoil_tensors(const Case& test, const Problem& problem, AssayCall& call) {
  AssayTensor& output = call.output;
  AssayTensor& input = call.input_count > 0 ? call.inputs[call.input_count - 1] : output;
  const auto gives = [](AssayResult result, bool spoiled) { return spoiled ? result : ASSAY_OK; };
  const auto misalign = [&](AssayTensor& tensor) {
    return gives(ASSAY_MISALIGNED_POINTER, when(size_of(static_cast<DType>(tensor.dtype)) > 1,
                                                [&] { tensor.data = moved(tensor.data, 1); }));
  };
  switch (test.misuse) {
    case Misuse::null_input:
      input.data = nullptr;
      return ASSAY_NULL_POINTER;
    case Misuse::null_output:
      output.data = nullptr;
      return ASSAY_NULL_POINTER;
    case Misuse::misaligned_input:
      return misalign(input);
    case Misuse::misaligned_output:
      return misalign(output);
    case Misuse::negative_extent:
      return gives(ASSAY_BAD_SHAPE,
                   when(input.rank > 0, [&] { input.shape[input.rank - 1] *= -1; }));
    case Misuse::rank_too_high:
      std::fill(input.shape + input.rank, std::end(input.shape), 1);
      input.rank = ASSAY_MAX_RANK;
      return ASSAY_BAD_SHAPE;
    case Misuse::wrong_output_shape:
      return gives(ASSAY_BAD_SHAPE,
                   when(call.input_count > 0 && stride_of_long_axis(output) != nullptr,
                        [&] { --output.shape[stride_of_long_axis(output) - output.strides]; }));
    case Misuse::wrong_output_dtype:
      return gives(ASSAY_BAD_DTYPE,
                   when(call.input_count > 0 && !test.op->is_fused() &&
                            test.op->gives != reference::Gives::any_dtype,
                        [&] { output.dtype = output.dtype == ASSAY_U8 ? ASSAY_I8 : ASSAY_U8; }));
    case Misuse::mixed_dtypes:
      return gives(ASSAY_BAD_DTYPE, when(call.input_count > 1 && !test.op->is_fused(), [&] {
                     input.dtype = input.dtype == ASSAY_U8 ? ASSAY_I8 : ASSAY_U8;
                   }));
    case Misuse::self_overlapping_output:
      return gives(ASSAY_OVERLAP, when(stride_of_long_axis(output) != nullptr,
                                       [&] { *stride_of_long_axis(output) = 0; }));
    case Misuse::count_overflow:
      return gives(ASSAY_SIZE_OVERFLOW,
                   when(input.rank > 1, [&] { input.shape[0] = input.shape[1] = Index{1} << 32; }));
    case Misuse::span_overflow:
      return gives(ASSAY_SIZE_OVERFLOW, when(stride_of_long_axis(input) != nullptr,
                                             [&] { *stride_of_long_axis(input) = INT64_MAX; }));
    case Misuse::overlapping_output: {
      // The input's first element on the output's last: they overlap, and are not the same view.
      const Index last =
          problem.output.offset_of(problem.output.count() - 1) * problem.output.element_size;
      const bool applies = call.input_count > 0 && (last != 0 || !test.op->is_elementwise()) &&
                           problem.inputs.back().layout.element_size <= problem.output.element_size;
      return gives(ASSAY_OVERLAP, when(applies, [&] { input.data = moved(output.data, last); }));
    }
    default:
      return ASSAY_OK;
  }
}

AssayResult spoil_arguments(const Case& test, const Problem& problem, AssayCall& call) {
  const auto rank = static_cast<Index>(problem.shape.size());
  const bool has_workspace = call.workspace_bytes > 0;
  switch (test.misuse) {
    case Misuse::axis_out_of_range:
      if (test.op->is_elementwise()) return ASSAY_OK;
      call.axis_count = std::max(call.axis_count, 1);
      call.axes[call.axis_count - 1] = test.seed % 2 == 0 ? rank : -rank - 1;
      return ASSAY_BAD_AXIS;
    case Misuse::repeated_axis:
      if (!test.op->removes_axes() || call.axis_count < 1) return ASSAY_OK;
      call.axes[call.axis_count++] = call.axes[0] < 0 ? call.axes[0] + rank : call.axes[0] - rank;
      return ASSAY_BAD_AXIS;
    case Misuse::atomic_unavailable:
      if (!test.op->removes_axes() || test.op->has_atomic_form() || test.op->is_fused())
        return ASSAY_OK;
      call.atomic = 1;
      return ASSAY_BAD_OPTION;
    case Misuse::short_workspace:
      return when(has_workspace, [&] { --call.workspace_bytes; }) ? ASSAY_BAD_WORKSPACE : ASSAY_OK;
    case Misuse::null_workspace:
      return when(has_workspace, [&] { call.workspace = nullptr; }) ? ASSAY_BAD_WORKSPACE
                                                                    : ASSAY_OK;
    case Misuse::misaligned_workspace:
      return when(has_workspace, [&] { call.workspace = moved(call.workspace, 4); })
                 ? ASSAY_BAD_WORKSPACE
                 : ASSAY_OK;
    default:
      return spoil_tensors(test, problem, call);
  }
}

}  // namespace

AssayTensor unplaced_tensor(const fixtures::Layout& layout, DType dtype, std::uintptr_t base) {
  const auto origin = static_cast<std::uintptr_t>(fixtures::BufferPlan{"", layout}.origin_byte());
  AssayTensor tensor{reinterpret_cast<void*>(base + origin),
                     static_cast<std::int32_t>(dtype),
                     static_cast<std::int32_t>(layout.shape.size()),
                     {},
                     {}};
  std::copy(layout.shape.begin(), layout.shape.end(), tensor.shape);
  std::copy(layout.strides.begin(), layout.strides.end(), tensor.strides);
  return tensor;
}

AssayCall unplaced_call(const Case& test, const Problem& problem, int multiprocessors) {
  AssayCall call{};
  call.op = test.op->name.c_str();
  call.dtype = static_cast<std::int32_t>(test.dtype);
  call.input_count = test.op->inputs;
  for (int input = 0; input < call.input_count; ++input) {
    call.inputs[input] =
        unplaced_tensor(problem.inputs[input].layout, problem.inputs[input].dtype, base_of(input));
  }
  call.output = unplaced_tensor(problem.output, problem.output_dtype,
                                base_of(test.out_alias.value_or(max_inputs)));
  call.axis_count = test.axes ? static_cast<std::int32_t>(test.axes->size()) : -1;
  if (test.axes) std::copy(test.axes->begin(), test.axes->end(), call.axes);
  call.atomic = test.atomic ? 1 : 0;
  call.correction = test.correction;
  if (call.input_count == 0) {
    call.real_value = static_cast<double>(fill_value(test));
    call.integer_value = static_cast<std::int64_t>(encode(DType::i64, fill_value(test)));
  }
  const Limits& limits = test.limits;
  call.limits = {limits.sms != 0 ? limits.sms : multiprocessors, limits.grid, limits.block,
                 limits.waves, limits.grain};
  call.max_shared_bytes = limits.shared;
  call.keeps_axes = test.keepdims ? 1 : 0;
  if (!test.axes && !test.op->is_elementwise() && !test.op->removes_axes()) {
    call.axis_count = 1;
    call.axes[0] = -1;
  }
  return call;
}

AssayResult apply_misuse(const Case& test, const Problem& problem, AssayCall& call) {
  if (problem.must_be_refused) return ASSAY_BAD_SHAPE;
  // Pointers and strides of an empty tensor may be anything.
  return problem.count > 0 ? spoil_arguments(test, problem, call) : ASSAY_OK;
}

std::string_view name_of_result(std::int32_t result) {
  constexpr std::array<std::string_view, 14> names{"success",
                                                   "unsupported",
                                                   "a shape error",
                                                   "an axis error",
                                                   "a dtype error",
                                                   "an overlap error",
                                                   "a null pointer error",
                                                   "a misaligned pointer error",
                                                   "a size overflow error",
                                                   "a workspace error",
                                                   "an option error",
                                                   "a CUDA error",
                                                   "an error",
                                                   "a lack of memory"};
  return static_cast<std::size_t>(result) < names.size() ? names[result] : "an unknown result";
}

}  // namespace assay::properties
